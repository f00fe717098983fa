import type { Sequence } from '../../../native/model/token-tree.ts';
import { TOKEN_TYPES } from '../chat/token-types.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';

const IGNORED_LABEL = -100;
const UNSPOKEN_TYPES = new Set<number | undefined>([TOKEN_TYPES.control, TOKEN_TYPES.unknown]);
const PROBES = { count: 32, tokens: 512 };

/** Notes the tokens that go into a job, so that it can tell whether its own tokenizer means the same by them. */
export class TokenNotes {
  readonly #used = new Set<number>();
  readonly #probes: string[] = [];

  constructor(private readonly vocabulary: Vocabulary) {}

  ids(tokens: Int32Array): number[] {
    for (const token of tokens) this.#used.add(token);
    if (this.#probes.length < PROBES.count) this.#probes.push(this.vocabulary.decode(tokens.slice(0, PROBES.tokens)));
    return [...tokens];
  }

  /** As transformers takes a row. */
  labelled({ tokens, mask }: Sequence) {
    const ids = this.ids(tokens);
    return { input_ids: ids, labels: ids.map((id, place) => (mask[place] ? id : IGNORED_LABEL)) };
  }

  summary() {
    const { vocabulary } = this;
    const { tokens, token_type: types } = vocabulary.model.fileInfo.metadata.tokenizer.ggml;
    const all = [...tokens.keys()];
    const ends = all.filter((id) => vocabulary.endsReply(id));
    return {
      texts: Object.fromEntries([...this.#used, ...ends].map((id) => [id, tokens[id]])),
      probes: this.#probes.map((text) => ({ text, ids: vocabulary.encode(text) })),
      ends,
      /** Left out of the text that a reward sees. */
      unspoken: all.filter((id) => UNSPOKEN_TYPES.has(types[id])),
    };
  }
}
