// The facts of the documents, read as they are needed, so that a million tokens cost no more than the names that are followed.
import { allOf, EarlyEnd } from '../budget.ts';
import type { Passage, Passages } from '../passages.ts';
import type { Voice } from '../voice.ts';
import { extractFacts } from './extraction.ts';
import { factKey, type Fact } from './fact.ts';
import { tableFacts } from './table-facts.ts';
import { entityKey } from './values.ts';

/** All that is said of a name must be read before a question may rest on it, so one in more passages is passed over. */
export const MOST_MENTIONS = 16;
/** A writer that quotes no fact from so many passages will not from the others. */
const PATIENCE = 40;

export const distinct = (facts: readonly Fact[]): Fact[] => [
  ...new Map(facts.map((fact) => [factKey(fact), fact])).values(),
];

export class FactStore {
  readonly tally = { passages: 0, kept: 0, unquoted: 0 };
  readonly #read = new Map<Passage, Promise<Fact[]>>();

  /** `writer` keeps its replies where every set finds them. */
  constructor(
    private readonly passages: Passages,
    private readonly writer: Voice,
  ) {}

  async in(passages: readonly Passage[]): Promise<Fact[]> {
    const facts = await allOf(
      passages.map((passage) => {
        const reading = this.#read.get(passage) ?? this.#extract(passage);
        this.#read.set(passage, reading);
        return reading;
      }),
    );
    if (this.tally.kept === 0 && this.tally.passages >= PATIENCE) throw new EarlyEnd('weak');
    return facts.flat();
  }

  /** Those on one side of the split. None for a name that is too common. */
  async about(name: string, split: Passage['split']): Promise<Fact[]> {
    const [mentions, key] = [this.passages.mentioning(name), entityKey(name)];
    if (mentions.length > MOST_MENTIONS) return [];
    const facts = await this.in(mentions.filter((passage) => passage.split === split));
    return distinct(facts.filter(({ ends }) => ends.includes(key)));
  }

  async #extract(passage: Passage): Promise<Fact[]> {
    const { facts, hasProse } = tableFacts(this.passages, passage);
    const written = hasProse ? await extractFacts(this.passages, passage, this.writer) : [];
    // A model is not trusted with a row that code has read.
    const isNew = ({ quote }: Fact): boolean =>
      !facts.some((row) => row.quote.start < quote.end && quote.end <= row.quote.end);
    const kept = distinct([...facts, ...written.filter((fact) => fact !== undefined).filter(isNew)]);
    this.tally.passages++;
    this.tally.kept += kept.length;
    this.tally.unquoted += written.filter((fact) => !fact).length;
    return kept;
  }
}
