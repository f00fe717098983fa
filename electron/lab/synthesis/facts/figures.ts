// One table of the amounts and dates in all documents, in SQLite. Answers come from its queries, never from a model.
import initSqlJs, { type Database, type SqlValue } from 'sql.js';
import type { Fact } from './fact.ts';
import { entityKey, valueOf } from './values.ts';

export interface Figure {
  readonly id: number;
  readonly fact: Fact;
  readonly name: string;
  /** The relation and the unit. Figures of one measure can be compared. */
  readonly measure: string;
  readonly unit: string;
  readonly value: number;
}

export interface Query {
  readonly text: string;
  readonly values: readonly SqlValue[];
}

type Bound = string | number;

/** Documents' words reach SQLite only as bound values. A list is spread, and a query is nested. */
export function sql(parts: TemplateStringsArray, ...given: (Bound | readonly Bound[] | Query)[]): Query {
  const pieces = given.map((value): Query => {
    if (typeof value === 'object' && 'text' in value) return value;
    const values = [value].flat();
    return { text: values.map(() => '?').join(', '), values };
  });
  return {
    text: parts.map((part, index) => part + (pieces[index]?.text ?? '')).join(''),
    values: pieces.flatMap(({ values }) => values),
  };
}

/** For people to read, and never to run. */
export function spelledOut({ text, values }: Query): string {
  const left = [...values];
  return text.replaceAll('?', () => {
    const value = left.shift();
    return typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : String(value);
  });
}

export class Figures implements Disposable {
  readonly #byFact = new Map<Fact, Figure>();
  readonly #spellings = new Map<string, string>();

  private constructor(private readonly database: Database) {
    database.run(
      'CREATE TABLE figures (id INTEGER PRIMARY KEY, name TEXT, measure TEXT, year INTEGER, value REAL, source TEXT)',
    );
    database.run('PRAGMA query_only = ON');
  }

  static async open(): Promise<Figures> {
    return new Figures(new (await initSqlJs()).Database());
  }

  /** Those of the facts that are figures. */
  add(facts: readonly Fact[]): Figure[] {
    return facts.flatMap((fact) => this.#byFact.get(fact) ?? this.#insert(fact) ?? []);
  }

  rowsOf({ text, values }: Query): SqlValue[][] {
    return this.database.exec(text, [...values])[0]?.values ?? [];
  }

  [Symbol.dispose](): void {
    this.database.close();
  }

  /** The first spelling stands for all. */
  #spelling(key: string, text: string): string {
    if (!this.#spellings.has(key)) this.#spellings.set(key, text);
    return this.#spellings.get(key) ?? text;
  }

  #insert(fact: Fact): Figure | undefined {
    const read = valueOf(fact.object);
    if (read.kind === 'name') return undefined;
    const [value, unit] = read.kind === 'date' ? [read.year, 'year'] : [read.amount, read.unit];
    const name = this.#spelling(entityKey(fact.subject), fact.subject);
    const label = `"${fact.relation.replace(/^has as its /, '')}"${unit && ` (${unit})`}`;
    const figure = {
      id: this.#byFact.size,
      fact,
      name,
      measure: this.#spelling(`${fact.link}|${unit}`, label),
      unit,
      value,
    };
    this.#byFact.set(fact, figure);
    this.database.run('PRAGMA query_only = OFF');
    const row = [figure.id, name, figure.measure, fact.year ?? null, value, fact.passage.source];
    this.database.run('INSERT INTO figures VALUES (?, ?, ?, ?, ?, ?)', row);
    this.database.run('PRAGMA query_only = ON');
    return figure;
  }
}
