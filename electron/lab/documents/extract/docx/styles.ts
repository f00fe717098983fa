import { childAt, childrenOf, isOn, numberAt, valueAt, type XmlNode } from './xml-tree.ts';

const LONGEST_CHAIN = 32;
/** The outline level of body text. */
const NO_OUTLINE = 9;

export class Styles {
  readonly #byId: ReadonlyMap<string | undefined, XmlNode>;
  readonly #usual: string | undefined;

  constructor(root: XmlNode | undefined) {
    const styles = childrenOf(root, 'style');
    this.#byId = new Map(styles.map((style) => [style.attributes.styleId ?? '', style]));
    this.#usual = styles.find(
      ({ attributes }) => attributes.type === 'paragraph' && /^(1|true|on)$/.test(attributes.default ?? ''),
    )?.attributes.styleId;
  }

  /** A style, and then those that it is based on. */
  chain(id: string | undefined): XmlNode[] {
    const chain: XmlNode[] = [];
    for (
      let style = this.#byId.get(id);
      style && chain.length < LONGEST_CHAIN;
      style = this.#byId.get(valueAt(style, 'basedOn'))
    )
      chain.push(style);
    return chain;
  }

  /** A paragraph and its styles: the first of them to have a property decides it. */
  layersOf(paragraph: XmlNode): XmlNode[] {
    return [paragraph, ...this.chain(valueAt(paragraph, 'pPr', 'pStyle') ?? this.#usual)];
  }
}

export const inherited = (layers: readonly XmlNode[], ...names: string[]): XmlNode | undefined =>
  childAt(
    layers.find((layer) => childAt(layer, ...names)),
    ...names,
  );

/** Built-in styles keep their English names in the file, whatever Word's language. */
export function headingLevel(layers: readonly XmlNode[]): number | undefined {
  for (const layer of layers) {
    const outline = numberAt(layer, 'pPr', 'outlineLvl');
    if (outline !== undefined) return outline >= 0 && outline < NO_OUTLINE ? outline + 1 : undefined;
    const named = /^(?:heading ([1-9])|title)$/i.exec(valueAt(layer, 'name') ?? '');
    if (named) return Number(named[1] ?? 1);
  }
  return undefined;
}

/** In a table's look: its style's formats for the first row apply. */
const FIRST_ROW = 0x20;

export function boldensFirstRow(table: XmlNode, styles: Styles): boolean {
  const { firstRow, val = '' } = childAt(table, 'tblPr', 'tblLook')?.attributes ?? {};
  const applies = firstRow === undefined ? (parseInt(val, 16) & FIRST_ROW) > 0 : /^(1|true|on)$/.test(firstRow);
  const formats = styles.chain(valueAt(table, 'tblPr', 'tblStyle')).flatMap((style) => childrenOf(style, 'tblStylePr'));
  return (
    applies &&
    isOn(
      inherited(
        formats.filter(({ attributes }) => attributes.type === 'firstRow'),
        'rPr',
        'b',
      ),
    )
  );
}
