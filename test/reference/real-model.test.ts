import { readFileSync } from 'node:fs';
import path from 'node:path';
import { JinjaTemplateChatWrapper, LlamaChatSession } from 'node-llama-cpp';
import { describe, expect, test } from 'vitest';
import { Vocabulary } from '../../electron/lab/chat/vocabulary.ts';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { dequantise, quantise } from '../../native/ggml/quantise.ts';
import { readConfig } from '../../native/model/config.ts';
import { Model } from '../../native/model/model.ts';
import { randomAdapter } from '../../native/model/random-model.ts';
import { cosine, norm } from '../../native/numbers.ts';
import { seededRandom } from '../../native/random.ts';
import { ROOT, whetstoneIn } from '../support/command.js';
import { gradientOf, openCpu, relativeError, runtime } from '../support/engine.ts';
import { engineHead, exactHead } from '../support/head-check.ts';
import { scratchFolder } from '../support/scratch.ts';
import { inPeftLayout, peftGradients, record } from './parity.ts';
import { askPeer, realFolder, realGguf } from './peers.js';

const sample = (name) => path.join(ROOT, 'resources', 'samples', `tickets-${name}.csv`);
const [folder, file] = [await realFolder(), await realGguf()];
const weights = await readGguf(file);
const config = readConfig(weights);

describe('in Q8_0', async () => {
  await using vocabulary = await Vocabulary.open(file, { useGpu: false });
  const tokens = Int32Array.from(vocabulary.encode(readFileSync(sample('train'), 'utf8')).slice(0, 512));
  const [adapter, batch] = [randomAdapter(config, 16, 0.005), [{ tokens, mask: new Uint8Array(512).fill(1, 256) }]];
  const peer = await peftGradients(folder, file, adapter, batch);
  const confident = await askPeer('confident_states', {
    folder,
    text: readFileSync(path.join(ROOT, 'LICENSE'), 'utf8'),
  });
  const joined = (tensors) => Float32Array.from([...peer.gradients.keys()].flatMap((name) => [...tensors.get(name)]));

  /** The adapter, and from seed 1 on the same to within a part in a million. */
  function nudged(seed) {
    const [copy, random] = [randomAdapter(config, 16, 0.005), seededRandom(seed)];
    if (seed > 0) copy.parameters.set(copy.parameters.map((value) => value * (1 + 1e-6 * (random() - 0.5))));
    return copy;
  }

  describe.each([false, true])('portable: %s', (portable) => {
    test("the gradient has the direction and size of PEFT's in float32", async () => {
      using device = openCpu({ portable });
      const settings = { blockTokens: 128, headTokens: 128, transposedCopies: portable };
      const [theirs, errors] = [joined(peer.gradients), []];
      // Where activations are rounded to 8 bits, the last bit of any sum moves the norm by up to 1%.
      for (let draw = 0; draw < (device.needsTransposes ? 7 : 1); draw++) {
        const { gradient } = await gradientOf(device, weights, nudged(draw), batch, settings);
        const ours = joined(await inPeftLayout(file, adapter, gradient));
        expect(record(`cosine (portable: ${portable})`, cosine(ours, theirs))).toBeGreaterThan(0.99);
        errors.push(record(`error of the norm (portable: ${portable})`, Math.abs(norm(ours) / norm(theirs) - 1)));
      }
      expect(errors.sort((a, b) => a - b)[Math.floor(errors.length / 2)]).toBeLessThan(0.02);
    });

    test("the head's gradient holds on tokens with p = 0.999", () => {
      using device = openCpu({ portable });
      using model = new Model(device, weights, { transposedCopies: portable });
      const exact = exactHead(weights, config.normEpsilon);
      expect(confident.length).toBeGreaterThan(10);
      const errorsAgainst = (round) =>
        confident.map(({ hidden, token }) => {
          const state = Float32Array.from(hidden);
          return relativeError(engineHead(model, state, token).gradient, exact.score(state, token, round).gradient);
        });
      // ggml's own Q8_0 product rounds its input to 8 bits, which moves p itself, in inference too. There the
      // gradient is held to the probabilities that the forward pass gave, and the other figure is only printed.
      const toEightBits = (values) =>
        dequantise(runtime.ggml, 'q8_0', quantise(runtime.ggml, 'q8_0', Float32Array.from(values), values.length));
      if (device.needsTransposes) record('worst confident token against unrounded input', Math.max(...errorsAgainst()));
      const errors = errorsAgainst(device.needsTransposes ? toEightBits : undefined);
      expect(
        record(`worst of ${errors.length} confident tokens (portable: ${portable})`, Math.max(...errors)),
      ).toBeLessThan(0.02);
    });
  });
});

describe('tuned on the sample', async () => {
  const { json } = whetstoneIn(scratchFolder());
  const tune = async (model) => {
    const { run } = await json(
      'train',
      '--model',
      model,
      '--data',
      sample('train'),
      '--lr',
      1e-3,
      '--epochs',
      3,
      '--validation',
      0,
    );
    return { run, ...(await json('eval', '--model', run, '--data', sample('test'), '--max-new-tokens', 8)) };
  };
  const { run, score, rows } = await tune(file);
  const exported = async (format, name) =>
    (await json('export', run, '--format', format, '--out', path.join(scratchFolder(), name))).path;
  const agreement = (answers) => answers.filter((answer, index) => answer === rows[index].output).length / rows.length;

  test('it learns, and so does a Q4_K_M file', async () => {
    // Guessing among five teams scores 0.2.
    expect(record('score in Q8_0', score)).toBeGreaterThan(0.7);
    expect(record('score in Q4_K_M', (await tune(await realGguf('q4_k_m'))).score)).toBeGreaterThan(0.7);
  });

  test('PEFT loads the adapter onto the original weights and gives its answers', async () => {
    const answers = await askPeer('answers', {
      folder,
      adapter: await exported('peft', 'peft'),
      prompts: rows.map(({ prompt }) => prompt),
    });
    expect(record('agreement with PEFT', agreement(answers))).toBeGreaterThan(0.95);
  });

  test('llama.cpp loads the adapter and gives its answers', async () => {
    await using model = await runtime.llama.loadModel({ modelPath: file, gpuLayers: 0 });
    await using context = await model.createContext({
      contextSize: 512,
      threads: runtime.threads,
      lora: await exported('lora-gguf', 'adapter.gguf'),
    });
    const chatWrapper = new JinjaTemplateChatWrapper({ template: weights.metadata['tokenizer.chat_template'] });
    const session = new LlamaChatSession({ contextSequence: context.getSequence(), chatWrapper });
    const answers = [];
    for (const { prompt } of rows) {
      session.setChatHistory([]);
      answers.push(await session.prompt(prompt, { maxTokens: 8, repeatPenalty: false }));
    }
    expect(record('agreement with llama.cpp', agreement(answers))).toBeGreaterThan(0.95);
  });
});
