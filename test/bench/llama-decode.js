// llama.cpp's own decoding loop, on the libraries that Whetstone ships and with nothing around it.
import koffi from 'koffi';

/** Larger than either structure of settings, which are passed through as llama.cpp filled them. */
const Settings = koffi.struct({ words: koffi.array('int32_t', 64) });
// source: llama_context_params in llama.h
const WORDS = { context: 0, batch: 1, sequences: 3, threads: 7, batchThreads: 8, flashAttention: 13 };
const Batch = koffi.struct({
  count: 'int32_t',
  ...Object.fromEntries(
    ['tokens', 'embeddings', 'positions', 'counts', 'sequences', 'logits'].map((name) => [name, 'void *']),
  ),
});

/** Gives a function that reads some tokens of each sequence, and computes the logits after its last. It samples nothing. */
export function openLlama({ libraries, threads }, { file, adapterFile, replies, prompt, tokens, flashAttention }) {
  const library = koffi.load(libraries.llama);
  const call = (name, result, types, ...values) => library.func(`llama_${name}`, result, types)(...values);
  const model = call(
    'model_load_from_file',
    'void *',
    ['str', Settings],
    file,
    call('model_default_params', Settings, []),
  );
  const settings = call('context_default_params', Settings, []);
  const chosen = { context: replies * (prompt + tokens), batch: replies * prompt, sequences: replies };
  for (const [name, value] of Object.entries({ ...chosen, threads, batchThreads: threads, flashAttention }))
    settings.words[WORDS[name]] = Number(value);
  const context = call('init_from_model', 'void *', ['void *', Settings], model, settings);
  if (adapterFile) {
    const adapter = call('adapter_lora_init', 'void *', ['void *', 'str'], model, adapterFile);
    const types = ['void *', 'void *', 'size_t', 'void *'];
    if (
      !adapter ||
      call('set_adapters_lora', 'int32_t', types, context, BigUint64Array.of(adapter), 1, Float32Array.of(1))
    )
      throw new Error('llama.cpp refused the adapter.');
  }

  const decode = library.func('llama_decode', 'int32_t', ['void *', Batch]);
  const ids = Buffer.allocUnsafeSlow(4 * replies);
  for (let id = 0; id < replies; id++) ids.writeInt32LE(id, 4 * id);
  let position = 0;
  return (runs) => {
    const { length } = runs[0];
    const all = Int32Array.from(runs.flat());
    const batch = {
      ...{ count: all.length, tokens: all, embeddings: null, counts: all.map(() => 1) },
      positions: all.map((_, index) => position + (index % length)),
      sequences: BigUint64Array.from(all, (_, index) => koffi.address(ids) + BigInt(4 * Math.floor(index / length))),
      logits: Int8Array.from(all, (_, index) => Number(index % length === length - 1)),
    };
    if (decode(context, batch) !== 0) throw new Error('llama.cpp failed to decode.');
    position += length;
  };
}
