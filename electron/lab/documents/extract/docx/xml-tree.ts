import { localName, type Archive, type Attributes } from '../../../archive.ts';

/** Names, of attributes too, are without their prefixes. */
export interface XmlNode {
  readonly name: string;
  readonly attributes: Attributes;
  readonly children: XmlNode[];
  text: string;
}

const NO_ATTRIBUTES: Attributes = {};
/** Most of a document's bytes, and nothing that changes its text. */
const UNUSED = new Set([
  'rFonts',
  'sz',
  'szCs',
  'lang',
  'color',
  'spacing',
  'ind',
  'jc',
  'tabs',
  'shd',
  'tcBorders',
  'proofErr',
]);

const localised = (attributes: Attributes): Attributes => {
  const entries = Object.entries(attributes).filter(([name]) => !name.includes(':rsid'));
  return entries.length > 0
    ? Object.fromEntries(entries.map(([name, value]) => [localName(name), value]))
    : NO_ATTRIBUTES;
};

/** The root element of a part. */
export async function readTree(archive: Archive, part: string | undefined): Promise<XmlNode | undefined> {
  if (part === undefined) return undefined;
  const top: XmlNode = { name: '', attributes: NO_ATTRIBUTES, children: [], text: '' };
  const open: (XmlNode | undefined)[] = [top];
  await archive.read(part, {
    open(name, attributes) {
      const node = UNUSED.has(name) ? undefined : { name, attributes: localised(attributes), children: [], text: '' };
      if (node) open.at(-1)?.children.push(node);
      open.push(node);
    },
    text(text) {
      const node = open.at(-1);
      if (node?.name === 't') node.text += text;
    },
    close: () => open.pop(),
  });
  return top.children[0];
}

/** Follows the first child of each name. */
export const childAt = (node: XmlNode | undefined, ...names: string[]): XmlNode | undefined =>
  names.reduce((parent, name) => parent?.children.find((child) => child.name === name), node);

export const childrenOf = (node: XmlNode | undefined, name: string): XmlNode[] =>
  node?.children.filter((child) => child.name === name) ?? [];

export const valueAt = (node: XmlNode | undefined, ...names: string[]): string | undefined =>
  childAt(node, ...names)?.attributes.val;

export function numberAt(node: XmlNode | undefined, ...names: string[]): number | undefined {
  const value = parseInt(valueAt(node, ...names) ?? '');
  return Number.isNaN(value) ? undefined : value;
}

/** A property that is on by being there, unless it says otherwise. */
export const isOn = (node: XmlNode | undefined): boolean =>
  !!node && !/^(0|false|off)$/.test(node.attributes.val ?? '');

export const holdsAny = (node: XmlNode, name: string): boolean =>
  node.name === name || node.children.some((child) => holdsAny(child, name));
