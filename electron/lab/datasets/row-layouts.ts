import type { ColumnOptions } from './example.ts';
import { layoutOf, type Layout } from './layout.ts';
import { asText, isBlank, type Row } from './raw-rows.ts';

const REMEMBERED = 1000;

/** Gives each row its layout, working that out once for each set of names. */
export class RowLayouts {
  readonly #known = new Map<string, Layout | string>();

  constructor(private readonly options: ColumnOptions) {}

  of({ names, values }: Row): Layout | string {
    const layout = this.#byNames(names);
    if (typeof layout === 'string' || layout.kind !== 'messages') return layout;
    const cell = values[layout.messages];
    if (!isBlank(cell)) {
      if (typeof cell === 'object' || /^\s*\[/.test(asText(cell))) return layout;
      // Beside a question and an answer, "conversation" may be an id and "messages" a count.
      const without = this.#byNames(names.with(layout.messages, ''));
      return typeof without !== 'string' && without.kind === 'pair' ? without : layout;
    }
    // A file of mixed shapes has blanks under the other shapes' names.
    const byContent = this.#byNames(names.map((name, place) => (isBlank(values[place]) ? '' : name)));
    return typeof byContent === 'string' ? layout : byContent;
  }

  #byNames(names: readonly string[]): Layout | string {
    const key = names.join('\0');
    const known = this.#known.get(key);
    if (known) return known;
    const layout = layoutOf(names, this.options);
    if (this.#known.size >= REMEMBERED) this.#known.clear();
    this.#known.set(key, layout);
    return layout;
  }
}
