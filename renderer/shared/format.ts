const unit = (name: string, digits: number) =>
  new Intl.NumberFormat('en', { style: 'unit', unit: name, maximumFractionDigits: digits });

export const bytes = (count: number): string =>
  count >= 1e9
    ? unit('gigabyte', 1).format(count / 1e9)
    : count >= 1e6
      ? unit('megabyte', 0).format(count / 1e6)
      : unit('kilobyte', 0).format(Math.ceil(count / 1e3));

export function duration(seconds: number): string {
  if (seconds < 90) return unit('second', 0).format(seconds);
  return seconds < 5400 ? unit('minute', 0).format(seconds / 60) : unit('hour', 1).format(seconds / 3600);
}

export const fileName = (path: string): string => path.replace(/.*[/\\]/, '');

export const moment = (time: string): string =>
  new Date(time).toLocaleString(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

export const count = (value: number): string => Math.round(value).toLocaleString('en');

export const counted = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const parameters = (value: number): string =>
  new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: value < 1e9 ? 3 : 2 }).format(value);

export const listed = (items: readonly string[], type: Intl.ListFormatType = 'conjunction'): string =>
  new Intl.ListFormat('en-GB', { type }).format(items);

/** Three significant digits, with no zeros at the end. */
export const figure = (value: number): string => String(Number(value.toPrecision(3)));

export const signed = (value: number): string =>
  new Intl.NumberFormat('en', { signDisplay: 'exceptZero', minimumFractionDigits: 2, maximumFractionDigits: 2 }).format(
    value,
  );
