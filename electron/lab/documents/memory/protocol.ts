// What the memory agent says to a model, and how it reads the replies. Trained readers depend on every word here.
import type { ReaderSizes } from '../../chat/habits.ts';
import type { Conversation } from '../../chat/messages.ts';
import { disarming } from '../../chat/tags.ts';
import { sentencesOf } from '../passages.ts';

export interface Notes {
  readonly memory: string;
  /** What to look for next. */
  readonly plan: string;
}

/**
 * A reply begins with whether the section changes the memory. Most do not, and writing is slower than reading. A small
 * model learns to choose between these plain words far sooner than between two tags.
 */
export const [CHANGED, SAME] = ['Yes', 'No'];

export const NOT_FOUND = 'not found';

export const saysNotFound = (answer: string): boolean => /^[^\p{L}\p{N}]*(?:not found\b|$)/iu.test(answer);

const WORDS_PER_TOKEN = 0.6;

const asText = disarming(['problem', 'memory', 'plan', 'section', 'think']);

const tagged = (tag: string, text: string): string => `<${tag}>${asText(text)}</${tag}>`;

export const writeNotes = ({ memory, plan }: Notes): string => `${tagged('memory', memory)}\n${tagged('plan', plan)}`;

/** Undefined for a reply in neither form. One without a plan keeps the last. */
export function readNotes(reply: string, before: Notes): Notes | undefined {
  const within = (tag: string): string | undefined => {
    const start = reply.indexOf(`<${tag}>`);
    const end = reply.indexOf(`</${tag}>`, start);
    return start < 0 || end < 0 ? undefined : reply.slice(start + tag.length + 2, end).trim();
  };
  if (/^\W*no\b/i.test(reply)) return before;
  const memory = within('memory');
  return memory === undefined ? undefined : { memory, plan: within('plan') ?? before.plan };
}

const conversation = (system: string, parts: readonly string[]): Conversation => ({
  messages: [
    { role: 'system', content: system },
    { role: 'user', content: parts.filter(Boolean).join('\n') },
  ],
});

export function sectionPrompt(problem: string, notes: Notes, section: string, sizes: ReaderSizes, again = false) {
  const words = Math.floor(WORDS_PER_TOKEN * sizes.memory);
  return conversation(
    `You read a text once, in sections. Do not answer yet. Copy the sentences that bear on the problem into your memory, ` +
      `within ${words} words, and correct its mistakes. Does this section change it? Reply ${SAME}, or ${CHANGED} and then ` +
      `<memory>all to keep</memory><plan>what to look for next</plan>.`,
    [
      writeNotes(notes),
      tagged('section', section),
      // Last, since a small model can tell as it reads the problem whether its words were in the section, but not the reverse.
      tagged('problem', problem),
      again ? `Reply only with ${SAME}, or with ${CHANGED} and a short <memory></memory> and <plan></plan>.` : '',
    ],
  );
}

export const answerPrompt = (problem: string, memory: string, format: string): Conversation =>
  conversation(`Answer the problem from the memory alone. If the answer is not there, reply: ${NOT_FOUND}`, [
    tagged('memory', memory),
    tagged('problem', problem),
    format,
  ]);

const FORMAT_INSTRUCTION =
  /^(?:please,? )?(?:(?:answer|reply|respond)(?: only| just)? (?:with|in|as|using|briefly|yes)\b|(?:give|put|write|format|return|output|keep|state) (?:only |just )?(?:the|your) (?:final )?(?:answer|reply|response|result)s? (?:as|in|with|to one|short|brief|only|alone)\b|be (?:brief|concise)\b|(?:do not|don't) explain\b)/i;

/** How to word the answer is of no use while reading, where a model would obey it too soon. */
export function splitRequest(request: string): { problem: string; format: string } {
  const instructions: string[] = [];
  let [problem, from] = ['', 0];
  for (const { start, end } of sentencesOf(request)) {
    const sentence = request.slice(start, end);
    if (!FORMAT_INSTRUCTION.test(sentence) || /[?:]/.test(sentence)) continue;
    instructions.push(sentence);
    problem += request.slice(from, start).trimEnd();
    from = end;
  }
  problem = (problem + request.slice(from)).trim();
  return problem ? { problem, format: instructions.join(' ') } : { problem: request.trim(), format: '' };
}
