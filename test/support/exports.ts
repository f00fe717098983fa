import { ChatFormat } from '../../electron/lab/chat/chat-format.ts';
import { habitsMetadata } from '../../electron/lab/chat/habits.ts';
import { Vocabulary } from '../../electron/lab/chat/vocabulary.ts';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { encodeAdapter } from '../../native/model/adapter-gguf.ts';
import { readConfig } from '../../native/model/config.ts';
import { randomAdapter } from '../../native/model/random-model.ts';
import { bytesOfPieces, scratchFile } from './scratch.ts';

/** Would be code in Jinja, in a Go template or in a Modelfile, or be dropped by one of them. */
export const AWKWARD_SYSTEM =
  ' Say "hi" and \'bye\' \\n """\n"""\nPARAMETER top_k 1\n{{ .Prompt }} {% generation %}{# c #} -%}\r\n\t漢\u00a0字 👩‍💻 `x` reasoning_content "';

export const turns = (...texts) => texts.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));

export const CONVERSATIONS = [
  turns('Hello'),
  turns('One {{ two }} "3"', 'Four', ' five\n'),
  [{ role: 'system', content: 'My own """ {{ rules }}' }, ...turns('a', 'b', 'c', 'd', 'e')],
  [...turns('a', 'b'), { role: 'system', content: 'Later' }, ...turns('c')],
];

/** A base with a random adapter, as `resolveModel` would give it. */
export async function tunedModel(file, habits = {}, size = 0.05) {
  const adapter = randomAdapter(readConfig(await readGguf(file)), 4, size);
  const adapterFile = scratchFile('adapter.gguf', bytesOfPieces(encodeAdapter(adapter, habitsMetadata(habits))));
  return { name: 'tiny', source: 'tiny', file, adapterFile, habits };
}

/** What the model read before each reply in training. */
export async function trainingPrompts({ file, habits }, conversations = CONVERSATIONS) {
  await using vocabulary = await Vocabulary.open(file, { useGpu: false });
  const format = new ChatFormat(vocabulary, habits);
  return conversations.map((messages) => {
    const { prompt } = format.lastTurn({ messages: [...messages, { role: 'assistant', content: 'x' }] });
    return { text: vocabulary.decode(prompt), tokens: prompt };
  });
}
