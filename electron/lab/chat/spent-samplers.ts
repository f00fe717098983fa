// Each of node-llama-cpp's evaluations makes a sampler with a table of the whole vocabulary, which only a full garbage
// collection frees. V8 does not see that memory, so it would let gigabytes gather: 1.8 MB a reply with Qwen's tokens.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { LlamaModel } from 'node-llama-cpp';

/** source: `llama_token_data`, in `tokenCandidates` of the addon's AddonSampler.cpp */
const BYTES_A_TOKEN = 12;
const MOST_BYTES = 24e6;

let spentBytes = 0;
let collect: (() => void) | undefined;

/** To be called for each evaluation of this model. */
export function countSampler(model: LlamaModel): void {
  spentBytes += BYTES_A_TOKEN * model.fileInfo.metadata.tokenizer.ggml.tokens.length;
  if (spentBytes < MOST_BYTES) return;
  spentBytes = 0;
  if (!collect) setFlagsFromString('--expose-gc');
  (collect ??= runInNewContext('gc') as () => void)();
}
