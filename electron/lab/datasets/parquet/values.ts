// Parquet's typed values, as the text and JSON that a person would write for them.
import { isUtf8 } from 'node:buffer';
import type { SchemaElement } from 'hyparquet';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { BadCell, isRecord } from '../raw-rows.ts';

const MOST_DECIMALS = 100;
const TICKS_A_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

export const PARSERS = {
  ...DEFAULT_PARSERS,
  dateFromDays: (days: number) => new Date(days * 86_400_000).toISOString().replace(/T.*/, ''),
};

/** The shortest decimal that is this single-precision number: 0.1, not 0.10000000149. */
const shortFloat = (value: unknown): unknown =>
  typeof value === 'number'
    ? [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits))).find((short) => Math.fround(short) === value)
    : value;

function decimalText(value: unknown, scale: number): string {
  const whole =
    value instanceof Uint8Array
      ? BigInt.asIntN(8 * value.length, BigInt(`0x0${Buffer.from(value).toString('hex')}`))
      : BigInt(String(value));
  const digits = String(whole < 0n ? -whole : whole).padStart(scale + 1, '0');
  return `${whole < 0n ? '-' : ''}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}

/** hyparquet rounds decimals to doubles and leaves times of day as counts, so those are taken as stored and written here. */
export function exactReading(element: SchemaElement): { element: SchemaElement; exact: (value: unknown) => unknown } {
  const { type, converted_type: converted, logical_type: logical, scale = 0 } = element;
  if (converted === 'DECIMAL' && scale <= MOST_DECIMALS) {
    const asStored = { ...element, converted_type: undefined, logical_type: undefined };
    return { element: asStored, exact: (value) => decimalText(value, scale) };
  }
  if (logical?.type === 'TIME') {
    const clock = (ticks: unknown) => new Date(Number(ticks) / TICKS_A_MILLISECOND[logical.unit]).toISOString();
    return { element, exact: (ticks) => clock(ticks).replace(/.*T|(\.000)?Z/g, '') };
  }
  return { element, exact: type === 'FLOAT' ? shortFloat : (value) => value };
}

const BINARY = new BadCell('(binary data)', 'holds binary data, and only text is trained. Choose another column.');

/** A value as JSON would hold it. A whole number that a double would round comes as its digits. */
export function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return isUtf8(value) ? new TextDecoder().decode(value) : BINARY;
  if (!Array.isArray(value) && !isRecord(value)) return value;
  const items = Object.values(value).map(plain);
  if (items.includes(BINARY)) return BINARY;
  return Array.isArray(value) ? items : Object.fromEntries(Object.keys(value).map((key, index) => [key, items[index]]));
}
