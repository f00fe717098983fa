// What a document says with symbols and equations.
import { childAt, childrenOf, isOn, valueAt, type XmlNode } from './xml-tree.ts';

const pairs = (codes: string, signs: string): Map<number, string> =>
  new Map(Array.from(codes, (code, index) => [code.charCodeAt(0), signs.charAt(index)]));

/** These fonts draw other signs at the codes of letters. */
const FONTS = new Map([
  [
    'symbol',
    pairs(
      'abgdeqlmprstfwDSW\xa3\xb3\xb1\xb4\xb8\xb9\xbb\xb0\xa5\xae\xb7-<>=+\xd2\xd3\xd4',
      'αβγδεθλμπρστφωΔΣΩ≤≥±×÷≠≈°∞→•−<>=+®©™',
    ),
  ],
  ['wingdings', pairs('\xa8oq\xfe\xfdx\xfc\xfb\xe0\xe8\xa7', '☐☐☐☑☒☒✓✗→→•')],
]);

export function symbolText({ attributes: { font = '', char = '' } }: XmlNode): string {
  const code = parseInt(char.slice(-4), 16) || 0;
  const signs = FONTS.get(font.toLowerCase());
  return signs?.get(code & 0xff) ?? (signs || code >= 0xe000 || code < 32 ? ' ' : String.fromCharCode(code));
}

export function formFieldText(field: XmlNode): string {
  const box = childAt(field, 'ffData', 'checkBox');
  const state = childAt(box, 'checked') ?? childAt(box, 'default');
  if (box) return isOn(state) ? '☒' : '☐';
  const choices = childAt(field, 'ffData', 'ddList');
  return childrenOf(choices, 'listEntry')[Number(valueAt(choices, 'result') ?? 0)]?.attributes.val ?? '';
}

const grouped = (text: string): string => (/^[\p{L}\p{N}.]*$/u.test(text) ? text : `(${text})`);

/** An equation on one line, so that a half does not read as 12. */
export function equationText(node: XmlNode | undefined): string {
  if (!node || node.name === 'del') return '';
  const part = (name: string): string => equationText(childAt(node, name));
  switch (node.name) {
    case 't':
      return node.text;
    case 'f':
      return `${grouped(part('num'))}/${grouped(part('den'))}`;
    case 'rad':
      return `${part('deg')}√${grouped(part('e'))}`;
    case 'd': {
      const [open, close] = [valueAt(node, 'dPr', 'begChr') ?? '(', valueAt(node, 'dPr', 'endChr') ?? ')'];
      return open + childrenOf(node, 'e').map(equationText).join(', ') + close;
    }
    case 'naryPr':
      return valueAt(node, 'chr') ?? '∫';
    default: {
      const inner = node.children.map(equationText).join(node.name === 'nary' || node.name === 'mr' ? ' ' : '');
      const mark = node.name === 'sup' ? '^' : node.name === 'sub' ? '_' : '';
      return mark && inner ? mark + grouped(inner) : inner;
    }
  }
}
