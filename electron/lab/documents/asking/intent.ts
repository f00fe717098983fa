// What kind of answer a question wants, from its wording. English and Chinese are known; any other is a lookup.
import { splitRequest } from '../memory/protocol.ts';
import { withoutMarks } from './marks.ts';
import type { AskRequest } from './request.ts';

export interface Intent {
  /** `topic` is a summary of what is said about one thing, and `files` asks which documents say something. */
  readonly kind: 'lookup' | 'list' | 'count' | 'total' | 'summary' | 'topic' | 'files';
  /** What one passage could answer: "Which ship sank?" for "List every ship that sank". */
  readonly probe: string;
  /** For a follow-up that makes no sense alone: the turn that it follows. */
  readonly earlier?: string;
}

const POLITE = /^(?:please,? |(?:can|could|would) you (?:please )?|请)/i;
const DOCUMENTS = 'files|documents|contracts|agreements|leases|reports|papers|letters|invoices|policies|e-?mails';
const WHOLE_TEXT = new RegExp(`^(?:it|them|this|these|(?:the|this|these|each|my) (?:(?:${DOCUMENTS})?|\\w+))$`, 'i');

const which = (what: string): string =>
  `Which ${what.replace(/ (?:that|who|which)(?= )| (?:are|is|were) there\b| (?:in total|altogether)$/gi, '')}?`;

type Rule = readonly [pattern: RegExp, kind: Intent['kind'], probe: (what: string) => string];

/** The first that matches decides. */
const RULES: readonly Rule[] = [
  [
    new RegExp(
      `^(?:(?:which|what|how many|do any|do all)(?: of)?|list(?: all)?)(?: the| these| my)? (?:${DOCUMENTS}) (?:that )?(?:do not |don't |never )?(?:lack|(?:are )?(?:missing|without)|with|have|has|contain|include|mention|discuss)(?: no| any)? (.+)`,
      'i',
    ),
    'files',
    (what) => `What does it say about ${what}?`,
  ],
  [
    /^(?:summari[sz]e|sum up|(?:give|write)(?: me)? an? \w* ?(?:summary|overview))\b.*? (?:about|regarding|concerning) (.+)/i,
    'topic',
    (what) => `What does it say about ${what}?`,
  ],
  [
    /^(?:summari[sz]e|sum up|tl;?dr|(?:give|write)(?: me)? an? \w* ?(?:summary|overview)|what are the (?:main|key) (?:points|ideas|findings))\b(.*)/i,
    'summary',
    (what) => `What does it say about${what.replace(/^ of\b/, '')}?`,
  ],
  [/^(.*(?:总结|概括|概述|摘要).*)/, 'summary', (all) => all],
  [/^(?:how many|count(?: all)?(?: the)?) (.+)/i, 'count', which],
  [
    /^(?:add up|sum|total|what is the (?:sum|total) of) (?:all |every |the )*(.+)/i,
    'total',
    (what) => `How much are the ${what}?`,
  ],
  [
    /^(?:(?:list|enumerate)(?: all(?: of)?| every| each)?|(?:name|find|show(?: me)?|give(?: me)?|(?:what|who) (?:are|were)) (?:all(?: of)?|every|each))(?: the)? (.+)/i,
    'list',
    which,
  ],
  [/^which of (?:the |these )?(.+)/i, 'list', which],
  [/^(?:列出|列举)(?:所有的?|全部的?)?(.+)/, 'list', (what) => `有哪些${what}？`],
  [/^(.*哪些.*)/, 'list', (all) => `${all}？`],
];

const LEANS_ON_EARLIER =
  /^(?:and|but|so|what about|how about)\b|\b(?:it|its|he|him|his|she|her|they|them|their|those)\b|\b(?:that|this|there|then)\W*$|^\W*\w+\W*$|[它他她那]/i;

export function intentOf({ question, history }: Pick<AskRequest, 'question' | 'history'>): Intent {
  const { problem } = splitRequest(question);
  const last = history.at(-1);
  const earlier =
    last && LEANS_ON_EARLIER.test(problem) ? `${last.question} ${withoutMarks(last.answer).slice(0, 200)}` : undefined;
  const bare = problem
    .replace(/\s+/g, ' ')
    .replace(POLITE, '')
    .replace(/[ .!?。？！]+$/, '');
  const isAbout = /^what (?:is|are) (.+) about$/i.exec(bare)?.[1];
  if (isAbout && WHOLE_TEXT.test(isAbout)) return { kind: 'summary', probe: problem, earlier };
  for (const [pattern, kind, probe] of RULES) {
    const what = pattern.exec(bare)?.[1];
    if (what !== undefined) return { kind, probe: probe(what), earlier };
  }
  return { kind: 'lookup', probe: problem, earlier };
}

/** Whether the answer needs all the evidence there is, and not only the best. */
export const wantsEverything = ({ kind }: Intent): boolean => kind !== 'lookup';

const NUMBER =
  /\d[\d,.]*\)?|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|dozen)\b/;

/** "How many days of notice?" asks for a number that the text states, and not for a count of passages. */
export function statesTheCount(question: string, sentence: string): boolean {
  const noun = /\bhow many (\p{L}+)/iu.exec(question)?.[1]?.replace(/e?s$/i, '');
  return noun !== undefined && new RegExp(`(?:${NUMBER.source})[ -](?:\\p{L}+ )?${noun}`, 'iu').test(sentence);
}
