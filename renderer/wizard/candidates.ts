import type { Library } from '../../electron/api/contract.ts';
import { bytes } from '../shared/format.ts';

/** A model that a fine-tune could start from. */
export interface Candidate {
  /** A MODEL. */
  readonly value: string;
  /** Its name in the catalogue, which stays the same once it is downloaded. */
  readonly key: string;
  readonly title: string;
  readonly note: string;
  readonly parameters: number;
  readonly fit: Library['models'][number]['fit'];
  readonly downloadBytes?: number;
  /** It brings its own rank. */
  readonly hasAdapter?: boolean;
}

export function candidatesIn({ models, found, catalogue }: Library): Candidate[] {
  const offers = catalogue.models.map(({ name, title, role, parameters, fit, installedAs, downloadBytes }) => ({
    value: installedAs ?? name,
    key: name,
    title,
    note: role,
    parameters,
    fit: models.find((model) => model.name === installedAs)?.fit ?? fit,
    downloadBytes: installedAs ? undefined : downloadBytes,
  }));
  const others = [...models.filter(({ present }) => present), ...found]
    .filter(({ name, trainable }) => trainable && !offers.some(({ value }) => value === name))
    .map((model) => ({
      value: model.name,
      key: model.name,
      title: model.name,
      note: `${'owner' in model ? `From ${model.owner} · ` : ''}${model.quant.toUpperCase()} · ${bytes(model.bytes)}`,
      parameters: model.parameters,
      fit: model.fit,
      hasAdapter: 'base' in model,
    }));
  return [...offers, ...others];
}

export const canTrain = ({ fit }: Candidate): boolean => fit === 'trains' || fit === 'tight';

/** The quickest way to a first result: a catalogue model that is here already, else the default. */
export function forSample(library: Library): Candidate | undefined {
  const offers = candidatesIn(library).filter(({ key }) => library.catalogue.models.some(({ name }) => name === key));
  const [smallest] = offers
    .filter((one) => !one.downloadBytes && canTrain(one))
    .sort((a, b) => a.parameters - b.parameters);
  return smallest ?? offers.find(({ key }) => key === library.catalogue.default);
}
