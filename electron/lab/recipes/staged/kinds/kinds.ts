import type { KindName } from '../request.ts';
import { distilKind, longKind, synthKind } from './data.ts';
import { filterKind } from './filter.ts';
import type { Kind } from './kind.ts';
import { evalKind, exportKind, mergeKind } from './models.ts';
import { trainKind } from './train.ts';

export const KINDS: Readonly<Record<KindName, Kind>> = {
  synth: synthKind,
  long: longKind,
  distil: distilKind,
  filter: filterKind,
  train: trainKind,
  merge: mergeKind,
  eval: evalKind,
  export: exportKind,
};
