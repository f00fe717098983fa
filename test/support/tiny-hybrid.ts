// A Qwen3.5 with random weights: three layers of linear attention, whose state cannot be cut back, and a full one.
// source: the keys and tensors that llama.cpp's models/qwen35.cpp loads
import { readEncodedMetadata } from '../../native/ggml/gguf-reader.ts';
import { encodeGguf } from '../../native/ggml/gguf-writer.ts';
import { tensorInMemory } from '../../native/ggml/tensor-source.ts';
import { elementCount } from '../../native/ggml/tensor-types.ts';
import { fillUniform, seededRandom } from '../../native/random.ts';
import { bytesOfPieces, scratchFile } from './scratch.ts';
import { tinyGguf } from './tiny-models.ts';

const SETTINGS = {
  ...{ block_count: 4, full_attention_interval: 4, context_length: 2048, embedding_length: 64 },
  ...{ feed_forward_length: 64, 'attention.layer_norm_rms_epsilon': { float: 1e-6 } },
  ...{ 'attention.head_count': 2, 'attention.head_count_kv': 1, 'attention.key_length': 64 },
  ...{ 'attention.value_length': 64, 'rope.dimension_count': 16, 'rope.freq_base': { float: 1e4 } },
  ...{ 'rope.dimension_sections': Int32Array.of(3, 3, 2, 0), 'ssm.conv_kernel': 4, 'ssm.inner_size': 64 },
  ...{ 'ssm.state_size': 32, 'ssm.time_step_rank': 2, 'ssm.group_count': 1 },
};

const weighted = (shapes) => Object.entries(shapes).map(([name, shape]) => [`${name}.weight`, shape]);
const SHARED = weighted({
  attn_norm: [64],
  post_attention_norm: [64],
  ffn_gate: [64, 64],
  ffn_up: [64, 64],
  ffn_down: [64, 64],
});
const FULL = weighted({
  ...{ attn_q: [64, 256], attn_k: [64, 64], attn_v: [64, 64], attn_output: [128, 64] },
  ...{ attn_q_norm: [64], attn_k_norm: [64] },
});
const LINEAR = [
  ...weighted({ attn_qkv: [64, 128], attn_gate: [64, 64], ssm_conv1d: [4, 128], ssm_norm: [32] }),
  ...weighted({ ssm_beta: [64, 2], ssm_alpha: [64, 2], ssm_out: [64, 64] }),
  ...Object.entries({ 'ssm_dt.bias': [2], ssm_a: [2] }),
];

export async function tinyHybrid() {
  const random = seededRandom(1);
  const layers = [LINEAR, LINEAR, LINEAR, FULL].flatMap((own, layer) =>
    [...SHARED, ...own].map(([name, shape]) => [`blk.${layer}.${name}`, shape]),
  );
  const outer = weighted({ token_embd: [64, 288], output_norm: [64], output: [64, 288] });
  const tensors = [...outer, ...layers].map(([name, shape]) => {
    const values = fillUniform(new Float32Array(elementCount(shape)), Math.sqrt(3 / shape[0]), random);
    if (name.includes('norm')) values.fill(1);
    // A slow decay, so that the state remembers the text.
    if (name.endsWith('ssm_a')) values.fill(-0.002);
    return tensorInMemory({ name, type: 'f32', shape }, new Uint8Array(values.buffer));
  });
  const tokenizer = Object.entries(await readEncodedMetadata(await tinyGguf())).filter(([key]) =>
    /^tokenizer/.test(key),
  );
  const settings = Object.entries(SETTINGS).map(([key, value]) => [`qwen35.${key}`, value]);
  const metadata = Object.fromEntries([['general.architecture', 'qwen35'], ...settings, ...tokenizer]);
  return scratchFile('hybrid.gguf', bytesOfPieces(encodeGguf(metadata, tensors)));
}
