import { compileTemplate } from '../../chat/jinja.ts';
import type { Vocabulary } from '../../chat/vocabulary.ts';
import type { ResolvedModel } from '../../models/resolve.ts';
import { samplingOf } from '../fused-model.ts';
import { withoutDefaults } from '../template-defaults.ts';
import { goTemplate } from './go-template.ts';
import { learnLayout } from './layout.ts';
import type { OllamaSettings } from './modelfile.ts';

function layoutOf({ template, model: { tokens } }: Vocabulary, name: string) {
  const render = compileTemplate(withoutDefaults(template ?? ''));
  const [bos_token, eos_token] = [tokens.bosString ?? '', tokens.eosString ?? ''];
  const layout = learnLayout((sample) => {
    const text = render({ ...sample, bos_token, eos_token });
    // Ollama adds it itself.
    return tokens.shouldPrependBosToken && text.startsWith(bos_token) ? text.slice(bos_token.length) : text;
  });
  if (layout) return layout;
  throw new Error(`The chat template of ${name} cannot be written in Ollama's language; export it as gguf instead.`);
}

/** What Ollama needs to speak to the model as it was trained, and to sample as Whetstone does. */
export function ollamaSettings(vocabulary: Vocabulary, model: ResolvedModel): OllamaSettings {
  const sampling = samplingOf(vocabulary, model);
  const parameters = {
    temperature: sampling?.temperature ?? 0,
    ...(sampling && { top_p: sampling.topP, top_k: sampling.topK }),
    // Ollama's own 1.1 counts the prompt too, and so turns a model away from the label or value that it should copy.
    repeat_penalty: 1,
  };
  if (!vocabulary.template) return { template: '{{ .Prompt }}', parameters };
  const layout = layoutOf(vocabulary, model.name);
  const between = [...vocabulary.encode(layout.assistant.close + layout.user.open), vocabulary.endOfSequence];
  const stop = [...new Set(between)]
    .map((token) => vocabulary.decode([token]))
    .filter((text) => vocabulary.specialId(text) !== undefined);
  const { system } = model.habits;
  return { template: goTemplate(layout, system, sampling !== undefined), system, parameters: { ...parameters, stop } };
}
