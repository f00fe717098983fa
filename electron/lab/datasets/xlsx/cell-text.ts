// A cell as Excel shows it.
import { format, isDateFormat } from 'numfmt';
import { BadCell } from '../raw-rows.ts';

const ISO_DATE = 'yyyy-mm-dd';
const DAYS_1900_TO_1904 = 1462;
const DAYS_1900_TO_1970 = 25_569;

const dateIds = [27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58];
const timeIds = [32, 33, 34, 35, 55, 56];

/** Formats that a file names by number alone. Where Excel follows the computer's region, dates are written as ISO. */
export const BUILT_IN_FORMATS: Readonly<Partial<Record<number, string>>> = {
  1: '0',
  2: '0.00',
  3: '#,##0',
  4: '#,##0.00',
  5: '$#,##0_);($#,##0)',
  6: '$#,##0_);[Red]($#,##0)',
  7: '$#,##0.00_);($#,##0.00)',
  8: '$#,##0.00_);[Red]($#,##0.00)',
  9: '0%',
  10: '0.00%',
  11: '0.00E+00',
  12: '# ?/?',
  13: '# ??/??',
  14: ISO_DATE,
  15: 'd-mmm-yy',
  16: 'd-mmm',
  17: 'mmm-yy',
  18: 'h:mm AM/PM',
  19: 'h:mm:ss AM/PM',
  20: 'h:mm',
  21: 'h:mm:ss',
  22: `${ISO_DATE} hh:mm`,
  37: '#,##0 ;(#,##0)',
  38: '#,##0 ;[Red](#,##0)',
  39: '#,##0.00;(#,##0.00)',
  40: '#,##0.00;[Red](#,##0.00)',
  41: '#,##0;(#,##0);"-"',
  42: '$#,##0;$(#,##0);$"-"',
  43: '#,##0.00;(#,##0.00);"-"',
  44: '$#,##0.00;$(#,##0.00);$"-"',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
  48: '##0.0E+0',
  ...Object.fromEntries(dateIds.map((id) => [id, ISO_DATE])),
  ...Object.fromEntries(timeIds.map((id) => [id, 'h:mm:ss'])),
};

export interface CellStyles {
  /** By the number of a cell's style. */
  readonly formats: readonly (string | undefined)[];
  readonly is1904: boolean;
}

export interface StoredCell {
  readonly type: string;
  readonly style: number;
  /** Absent where the cell has no value at all, as opposed to an empty one. */
  value?: string;
  isFormula: boolean;
}

const NEVER_CALCULATED = new BadCell(
  '=…',
  'holds a formula that was never calculated. Open the workbook in Excel and save it.',
);

/** Characters that XML cannot hold are stored as _x000D_. */
export const unescaped = (text: string): string =>
  text
    .replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
    .replace(/\r\n?/g, '\n');

/** Excel shortens a plain number to fit its column. That would lose the digits of an id, so all fifteen are kept. */
const general = (number: number): string => String(Number(number.toPrecision(15))).toUpperCase();

function numberText(number: number, pattern: string | undefined, is1904: boolean): string {
  if (pattern === undefined || /^(general|@)?$/i.test(pattern)) return general(number);
  const isDuration = /\[(h+|m+|s+)\]/i.test(pattern);
  try {
    if (isDateFormat(pattern)) return format(pattern, number + (is1904 && !isDuration ? DAYS_1900_TO_1904 : 0)).trim();
    // In Excel a currency's country, as in [$€-407], does not change the separators; in numfmt it would.
    return format(pattern.replace(/\[\$([^\]-]*)-[^\]]*\]/g, '"$1"'), number).trim();
  } catch {
    // A format that cannot be parsed leaves the number itself.
    return general(number);
  }
}

/** For all but shared strings. */
export function cellText({ type, style, value, isFormula }: StoredCell, styles: CellStyles): string | BadCell {
  if (!value) return isFormula && (value === undefined || type !== 'str') ? NEVER_CALCULATED : '';
  if (type === 'str' || type === 'inlineStr') return unescaped(value);
  if (type === 'b') return value === '0' || value === 'false' ? 'FALSE' : 'TRUE';
  if (type === 'e') return new BadCell(value, `shows the error ${value.slice(0, 20)}. Correct it or remove the row.`);
  const pattern = styles.formats[style];
  if (type === 'd') {
    const day = value.includes('-') ? value : `1899-12-30T${value.replace(/^T/, '')}`;
    const time = Date.parse(/T[\d:.]+$/.test(day) ? `${day}Z` : day);
    return Number.isNaN(time) || !pattern ? value : numberText(time / 86_400_000 + DAYS_1900_TO_1970, pattern, false);
  }
  return Number.isFinite(Number(value)) ? numberText(Number(value), pattern, styles.is1904) : value;
}
