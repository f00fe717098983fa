// A reader that goes by the words of a text, so that the logic around a model can be tested on known answers.
import { answerWith } from '../../../../../electron/lab/documents/asking/ask-task.ts';
import { intentOf } from '../../../../../electron/lab/documents/asking/intent.ts';
import { Notebook } from '../../../../../electron/lab/documents/asking/notebook.ts';
import { NOT_STATED } from '../../../../../electron/lab/documents/asking/prompts.ts';
import { keyOf } from '../../../../../electron/lab/documents/asking/reading-cache.ts';
import { AskRequest } from '../../../../../electron/lab/documents/asking/request.ts';
import { plainText } from '../../../../../electron/lab/documents/extract/blocks.ts';
import { estimateTokens } from '../../../../../electron/lab/documents/passages.ts';
import { recordingContext, scratchFolder } from '../../../../support/scratch.ts';

export const PROFILE = {
  traits: {
    ...{ architecture: 'llama', weightBytes: 1e8, activeParameters: 1e8, trainedLength: 8192, runsNatively: true },
    ...{ attendingLayers: 25, stateBytes: 0, heads: 8, keyHeads: 4, headSize: 64, width: 512, mlpWidth: 1536 },
  },
  rates: { scoring: 300, reading: 300, readingNatively: 300, writing: 20 },
};

/** `bearing` is the share of the question that a text explains, and `answers` whether it passes the check. */
export function scriptedReader({ bearing = () => 0, answers, write = () => '' }) {
  const [weighed, asked] = [[], []];
  const last = ({ messages }) => messages.at(-1).content;
  return {
    ...{ name: 'scripted', weighed, asked, compute: { useGpu: false } },
    profile: { ...PROFILE, trial: { discerns: answers !== undefined, threshold: 0 } },
    surprise: async (exchanges) =>
      exchanges.map((exchange) => {
        const text = last(exchange).replace(/\n\nWrite a question.*|\nQuestion: .*/, '');
        if (exchange.reply === NOT_STATED) return answers(text) ? 3 : 0.05;
        weighed.push(text);
        // Real scores are never all alike.
        return text ? 40 * (1 - bearing(text)) + (parseInt(keyOf(text).slice(0, 2), 16) - 128) / 1000 : 40;
      }),
    speaking: () => ({
      thinks: false,
      async reply(conversation, { onText }) {
        asked.push(last(conversation));
        const text = write(last(conversation));
        onText?.('answer', text);
        return { text, cutOff: false, tokens: 1 };
      },
    }),
  };
}

/** Numbered sentences of about 14 tokens, with these put in after every so many. */
export const filler = (count, planted = []) =>
  Array.from({ length: count }, (_, index) => {
    const fact = planted[((index + 1) * (planted.length + 1)) / count - 1];
    return `Nothing of note happened on day ${index} of the year.${fact ? ` ${fact}` : ''}`;
  }).join('\n');

export async function askScripted(reader, texts, options, { folder, context, unreadFiles = [], habits = {} } = {}) {
  const documents = Object.entries(texts).map(([name, given]) => {
    const extracted = typeof given === 'string' ? plainText(given) : { ...plainText(''), ...given };
    return { ...extracted, name, file: `/papers/${name}`, version: keyOf(extracted.text) };
  });
  const request = AskRequest.parse({ model: 'scripted', ...options });
  const setting = {
    ...{ request, intent: intentOf(request), model: { name: 'scripted', habits }, profile: reader.profile },
    ...{ tokens: documents.map(({ text }) => estimateTokens(text)), kept: 0, budgetBytes: 8e9 },
  };
  const [workspace, notebook] = [{ root: scratchFolder() }, await Notebook.open(folder)];
  const job = context ?? recordingContext();
  const answer = await answerWith(reader, { workspace, setting, corpus: { documents, unreadFiles }, notebook }, job);
  return { ...answer, events: job.events };
}
