// A recipe's inputs: their values at a size, and putting them where they are named.
import { isMap, isNode, isScalar } from 'yaml';
import { isRecord } from '../../datasets/raw-rows.ts';
import { UsageError } from '../../errors.ts';
import { listed, quoted } from '../../wording.ts';
import { DEFAULT_SIZE } from './request.ts';
import { Fault, type RecipeFile, type Settings, type Trail } from './source.ts';

/** Of all settings together, with every alias and input written out. */
const MOST_CHARACTERS = 4e6;
const MENTION = /^\$([a-z][\w-]*)(?:\.([a-z][\w-]*))?$/i;

export const NAME = /^[a-z][\w-]{0,39}$/i;
export const NAME_RULE = 'use up to 40 letters, digits and hyphens, and begin with a letter';

/** An output of a stage, which has a value only once that stage has run. */
export class Reference {
  constructor(
    readonly stage: string,
    readonly output?: string,
  ) {}

  toJSON(): string {
    return `$${this.stage}${this.output ? `.${this.output}` : ''}`;
  }
}

export const sizesOf = ({ content }: RecipeFile): string[] => [
  ...new Set([DEFAULT_SIZE, ...Object.keys(content.sizes)]),
];

/** As they are written, so one may still name another. */
export function inputsAt(file: RecipeFile, size = DEFAULT_SIZE): Settings {
  const { inputs, sizes } = file.content;
  const { label } = file.source;
  if (!sizesOf(file).includes(size))
    throw new UsageError(`${label} has no size ${quoted(size)}; choose ${sizesOf(file).join(' or ')}.`);
  const refuse = (trail: Trail, fault: string) => new UsageError(`${label} line ${file.lineOf(trail)}: ${fault}.`);
  for (const name of Object.keys(inputs))
    if (!NAME.test(name)) throw refuse(['inputs', name], `${quoted(name)} cannot name an input; ${NAME_RULE}`);
  for (const [other, values] of Object.entries(sizes)) {
    const stray = Object.keys(values).find((name) => !Object.hasOwn(inputs, name));
    if (stray) throw refuse(['sizes', other, stray], `${quoted(stray)} is no input; add it to "inputs", or remove it`);
  }
  return { ...inputs, ...sizes[size] };
}

/** The comment on an input's line. */
export function aboutInput({ document }: RecipeFile, name: string): string | undefined {
  const inputs = document.get('inputs');
  const pair = isMap(inputs) ? inputs.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
  return isNode(pair?.value) ? pair.value.comment?.trim() : undefined;
}

export class Inputs {
  /** Null for one that has no value. */
  readonly values = new Map<string, unknown>();
  #room = MOST_CHARACTERS;

  /** What the user gives is taken as it is. A default may name an input above it. */
  constructor(file: RecipeFile, size: string | undefined, given: Settings) {
    const { label } = file.source;
    const defaults = inputsAt(file, size);
    const stray = Object.keys(given).find((name) => given[name] !== undefined && !Object.hasOwn(defaults, name));
    if (stray) {
      const names = Object.keys(defaults);
      const remedy = names.length > 0 ? `it has ${listed(names, 40)}` : 'add it to "inputs" there';
      throw new UsageError(`${label} has no input ${quoted(stray)}; ${remedy}.`);
    }
    for (const [name, value] of Object.entries(defaults)) {
      const refuse = (reference: Reference): never => {
        throw new UsageError(
          `${label} line ${file.lineOf(['inputs', name])}: ${reference.toJSON()} is no input above this one; correct it, or move that up.`,
        );
      };
      this.values.set(name, given[name] === undefined ? (this.fill(value, [], refuse) ?? null) : given[name]);
    }
  }

  /** A setting or an item without a value is left out, and a list that is named inside a list joins it. */
  fill(value: unknown, trail: Trail, refer: (reference: Reference, trail: Trail) => unknown): unknown {
    if (Array.isArray(value)) {
      const items = value.flatMap((item: unknown, index) => {
        const filled = this.fill(item, [...trail, index], refer) ?? [];
        return Array.isArray(item) ? [filled] : filled;
      });
      return items.length > 0 || value.length === 0 ? items : undefined;
    }
    if (isRecord(value)) {
      const entries = Object.entries(value).map(([key, inner]) => [key, this.fill(inner, [...trail, key], refer)]);
      return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
    }
    const [, name, output] = (typeof value === 'string' && MENTION.exec(value)) || [];
    if (name === undefined) return this.#spend(typeof value === 'string' ? value.replace(/^\$\$/, '$') : value, trail);
    if (output !== undefined || !this.values.has(name)) return refer(new Reference(name, output), trail);
    return this.#spend(this.values.get(name), trail);
  }

  #spend(value: unknown, trail: Trail): unknown {
    this.#room -= JSON.stringify(value ?? null).length;
    if (this.#room < 0)
      throw new Fault(trail, 'The recipe is too large once its aliases and inputs are written out; use fewer of them.');
    return value ?? undefined;
  }
}
