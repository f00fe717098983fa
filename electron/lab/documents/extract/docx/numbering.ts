// Word stores no clause numbers, only the rules that make them (ECMA-376 part 1, 17.9).
import { numeral } from '../numerals.ts';
import { inherited, type Styles } from './styles.ts';
import { childAt, childrenOf, isOn, numberAt, valueAt, type XmlNode } from './xml-tree.ts';

const LEVELS = 9;
const LONGEST_PATTERN = 200;

interface List {
  /** Lists of one definition share these, and so go on from each other. Undefined until a level is used. */
  readonly counts: (number | undefined)[];
  readonly levels: (XmlNode | undefined)[];
  readonly starts: number[];
  /** The levels that begin again when this list first uses them. */
  readonly restarts: Set<number>;
}

const atLevel = (nodes: readonly XmlNode[], level: number): XmlNode | undefined =>
  nodes.find(({ attributes }) => Number(attributes.ilvl) === level);

export class Numbering {
  readonly #instances: ReadonlyMap<string | undefined, XmlNode>;
  readonly #definitions: ReadonlyMap<string | undefined, XmlNode>;
  readonly #lists = new Map<XmlNode, List>();
  readonly #counts = new Map<XmlNode, List['counts']>();

  constructor(
    root: XmlNode | undefined,
    private readonly styles: Styles,
  ) {
    this.#instances = new Map(childrenOf(root, 'num').map((node) => [node.attributes.numId ?? '', node]));
    this.#definitions = new Map(
      childrenOf(root, 'abstractNum').map((node) => [node.attributes.abstractNumId ?? '', node]),
    );
  }

  /** Counts a paragraph, and gives what Word shows before it. `layers` are the paragraph and its styles. */
  next(layers: readonly XmlNode[]): string | undefined {
    const list = this.#list(valueAt(inherited(layers, 'pPr', 'numPr', 'numId')));
    const level = list && levelIn(list, layers);
    if (!list || level === undefined || !list.levels[level]) return undefined;
    count(list, level);
    return label(list, level);
  }

  #list(id: string | undefined): List | undefined {
    const instance = id === '0' ? undefined : this.#instances.get(id);
    const definition = this.#definitionOf(instance);
    if (!instance || !definition) return undefined;
    const known = this.#lists.get(instance);
    if (known) return known;
    const list: List = { counts: this.#counts.get(definition) ?? [], levels: [], starts: [], restarts: new Set() };
    for (let level = 0; level < LEVELS; level++) {
      const override = atLevel(childrenOf(instance, 'lvlOverride'), level);
      const start = numberAt(override, 'startOverride');
      list.levels[level] = childAt(override, 'lvl') ?? atLevel(childrenOf(definition, 'lvl'), level);
      list.starts[level] = start ?? numberAt(list.levels[level], 'start') ?? 0;
      if (start !== undefined) list.restarts.add(level);
    }
    this.#counts.set(definition, list.counts);
    this.#lists.set(instance, list);
    return list;
  }

  /** A definition may only point to a list style, which names the list that has the real one. */
  #definitionOf(instance: XmlNode | undefined): XmlNode | undefined {
    const own = this.#definitions.get(valueAt(instance, 'abstractNumId'));
    const linked = valueAt(inherited(this.styles.chain(valueAt(own, 'numStyleLink')), 'pPr', 'numPr', 'numId'));
    return this.#definitions.get(valueAt(this.#instances.get(linked), 'abstractNumId')) ?? own;
  }
}

/** A style's level is the one that names that style, or else the one that it names. */
function levelIn({ levels }: List, layers: readonly XmlNode[]): number {
  for (const layer of layers) {
    const { styleId } = layer.attributes;
    const naming = styleId ? levels.findIndex((level) => valueAt(level, 'pStyle') === styleId) : -1;
    const level = naming >= 0 ? naming : numberAt(layer, 'pPr', 'numPr', 'ilvl');
    if (level !== undefined) return level;
  }
  return 0;
}

function count({ counts, levels, starts, restarts }: List, level: number): void {
  if (restarts.delete(level)) counts[level] = undefined;
  // A level that was skipped shows its start, which then counts as used.
  for (let above = 0; above < level; above++) {
    if (restarts.delete(above)) counts[above] = undefined;
    counts[above] ??= starts[above];
  }
  const last = counts[level];
  counts[level] = last === undefined ? starts[level] : last + 1;
  for (let below = level + 1; below < LEVELS; below++)
    if (level < (numberAt(levels[below], 'lvlRestart') ?? below)) counts[below] = undefined;
}

function label({ counts, levels, starts }: List, level: number): string {
  const own = levels[level];
  const pattern = (valueAt(own, 'lvlText') ?? '').slice(0, LONGEST_PATTERN);
  if (valueAt(own, 'numFmt') === 'bullet') return pattern.trim() && `${'  '.repeat(level)}• `;
  const text = pattern.replace(/%([1-9])/g, (_, digit: string) => {
    const shown = Number(digit) - 1;
    const kind = valueAt(levels[shown], 'numFmt') ?? valueAt(levels[shown], 'AlternateContent', 'Fallback', 'numFmt');
    const inDigits = isOn(childAt(own, 'isLgl')) && kind !== 'decimalZero';
    return numeral(counts[shown] ?? starts[shown] ?? 0, inDigits ? 'decimal' : kind);
  });
  // Without a gap, a number would run into a word or another number.
  return text && (valueAt(own, 'suff') === 'nothing' && !/[\da-z]$/i.test(text) ? text : `${text.trimEnd()} `);
}
