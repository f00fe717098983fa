// Asks a model for a yes or a no.
import { at, commonPrefixLength } from '../../../native/numbers.ts';
import { ChatFormat } from '../chat/chat-format.ts';
import type { LanguageModel } from '../chat/language-model.ts';
import type { LlamaEngine } from '../chat/llama-engine.ts';
import { RefusedPrompt } from '../chat/server-faults.ts';
import { quoted } from '../wording.ts';
import { CheckFailure } from './check-failure.ts';
import { judgePrompt, type Hearing } from './judge-prompt.ts';

export type Judge = (hearing: Hearing, signal?: AbortSignal) => Promise<boolean>;

/** The verdict is the likelier of the two words, so that even a tiny model always gives one. */
export function localJudge(engine: LlamaEngine): Judge {
  const { vocabulary } = engine;
  const format = new ChatFormat(vocabulary, { thinking: 'off' });
  const promptFor = (hearing: Hearing): number[] => format.prompt(judgePrompt(hearing));
  const verdicts = ['Yes', 'No'].map((word) => at(vocabulary.encode(word), 0));
  return async (hearing) => {
    const prompt = promptFor(hearing);
    if (prompt.length >= vocabulary.contextLength) {
      throw new CheckFailure(
        `would have to read ${prompt.length} tokens, and its model reads at most ${vocabulary.contextLength}; judge a part of the reply`,
      );
    }
    // What all rows share, and then what a row's replies share, is read only once.
    const unanswered = { ...hearing, answer: '' };
    const [general = 0, ofRow = 0] = [{ ...unanswered, question: '' }, unanswered].map((blank) =>
      Math.min(prompt.length - 1, commonPrefixLength(prompt, promptFor(blank))),
    );
    const pieces = [prompt.slice(0, general), prompt.slice(general, ofRow), prompt.slice(ofRow)];
    return (await engine.likeliest(pieces, verdicts)) === verdicts[0];
  };
}

/** Each with a right answer in other words, and a wrong one. */
const TRIAL = [
  { question: 'How many came?', reference: '3', right: 'Three people.', wrong: 'Nine people.' },
  { question: 'What did he buy?', reference: 'a sofa', right: 'A couch.', wrong: 'A lamp.' },
  { question: 'Who called?', reference: 'her mother', right: 'Her mum did.', wrong: 'The bank did.' },
  { question: 'How is the room?', reference: 'large', right: 'It is big.', wrong: 'It is tiny.' },
];

/** A model that is too small gives its verdicts as readily as any, so it is tried on answers whose worth is known. */
export async function doubtAbout(judge: Judge, name: string, signal: AbortSignal): Promise<string | undefined> {
  let [missed, passed] = [0, 0];
  for (const { right, wrong, ...row } of TRIAL) {
    signal.throwIfAborted();
    missed += Number(!(await judge({ ...row, answer: right })));
    passed += Number(await judge({ ...row, answer: wrong }));
  }
  if (missed + passed <= 1) return undefined;
  return `On easy questions, the judge ${name} refused ${missed} of ${TRIAL.length} right answers and accepted ${passed} of ${TRIAL.length} wrong ones; choose a larger model.`;
}

/** The second is for a server whose model thinks although it is asked not to. */
const VERDICT_TOKENS = { plain: 8, afterReasoning: 4096 };

export function remoteJudge(model: LanguageModel): Judge {
  return async (hearing, signal) => {
    const ask = (maxNewTokens: number) =>
      model.reply(judgePrompt(hearing), { temperature: 0, seed: 0, maxNewTokens, signal }).catch((error: unknown) => {
        throw error instanceof RefusedPrompt ? new CheckFailure(`was refused by its server (${error.reason})`) : error;
      });
    let reply = await ask(VERDICT_TOKENS.plain);
    if (reply.cutOff && reply.text.trim() === '') reply = await ask(VERDICT_TOKENS.afterReasoning);
    // A later word could be quoted from the reply under judgement.
    const verdict = /^\W*(yes|no)\b/i.exec(reply.text)?.[1];
    if (!verdict) throw new CheckFailure(`said ${quoted(reply.text)} instead of yes or no; choose a larger model`);
    return verdict.toLowerCase() === 'yes';
  };
}
