// What kind of answer a question wants, from its wording. English and Chinese are known; any other is a lookup.
import { splitRequest } from '../memory/protocol.ts';
import { withoutMarks } from './marks.ts';
import type { AskRequest } from './request.ts';

export interface Intent {
  /** `topic` is a summary of what is said about one thing, and `files` and `lacking` ask which documents say something, or do not. */
  readonly kind: 'lookup' | 'list' | 'count' | 'total' | 'summary' | 'topic' | 'files' | 'lacking';
  /** What one passage could answer: "Which ship sank?" for "List every ship that sank". */
  readonly probe: string;
  /** For a follow-up that makes no sense alone: the turn that it follows. */
  readonly earlier?: string;
}

/** Politeness, and where to look. */
const PREAMBLE =
  /^(?:(?:in|from|across|according to) [^,]{1,60}, )?(?:please,? |(?:can|could|would) you (?:please )?|请)?/i;
const DOCUMENT = '(?:(?:file|document|contract|agreement|lease|report|paper|letter|invoice|e-?mail)s?|polic(?:y|ies))';
const WHICH_DOCUMENTS = `(?:(?:which|how many|do any|do all|list(?: all)?)(?: of)?(?: the| these| my)? ${DOCUMENT}(?: that| which)?)`;
const HOLD = '(?:with|have|has|contains?|includes?|mentions?|discuss(?:es)?)';
const SUMMARY =
  '(?:summari[sz]e|sum up|tl;?dr|(?:(?:give|write)(?: me)? )?(?:an? )?(?:\\w+ )?(?:summary|overview)(?= of| please|$))';
const LENGTH =
  '(?: please| for me| briefly| in (?:about )?(?:[\\w-]+ ){1,2}(?:words|sentences?|paragraphs?|lines?|points|english|terms))*';
const ALL_OF_IT = `(?:it|them|everything|(?:the|this|these|each|every|my|all(?: the)?)(?: (?:\\w+ )?(?:${DOCUMENT}|(?:text|book|article|pdf|note|manual)s?|story|library))?)`;
const MONEY = '(?:amount|fee|cost|price|payment|fine|charge|expense|invoice|sum|total)s';
/** "How many days of notice", "how many guests may I bring": a number that the text states. */
const STATED_AMOUNT =
  "how many (?:(?:minute|hour|day|week|month|year|metre|meter|mile|euro|dollar)s(?:['’]| (?:of|notice|does|is)\\b)|(?:\\w+ ){1,2}(?:may|can|must|should|shall) (?:an?|the|each|one|my|i|we|you) )";

const which = (what: string): string =>
  `Which ${what.replace(/ (?:that|who|which)(?= )| (?:are|is|were) there\b| (?:in total|altogether)$/gi, '')}?`;
const about = (what: string): string => `What does it say about ${what}?`;
const howMuch = (what: string): string => `How much are the ${what}?`;
const asAsked = (question: string): string => `${question}${/\p{sc=Han}/u.test(question) ? '？' : '?'}`;

type Rule = readonly [pattern: string, kind: Intent['kind'], probe: (what: string) => string];

/** Each matches a whole question, and the first decides. */
const RULES: readonly Rule[] = [
  [`${WHICH_DOCUMENTS} (?:lacks?|(?:are |is )?(?:missing|without)|ha(?:ve|s) no)(?: any)? (.+)`, 'lacking', about],
  [
    `${WHICH_DOCUMENTS} (?:do(?:es)?(?: not|n['’]t)|never|(?:are|is)(?: not|n['’]t)) (?:${HOLD} )?(?:any )?(.+)`,
    'lacking',
    about,
  ],
  [`${WHICH_DOCUMENTS} ${HOLD} (?!to )(?:any )?(.+)`, 'files', about],
  [
    'which(?: of)?(?: the| these| my)? (?:files|contracts|agreements|leases) (.+)',
    'files',
    (what) => `Which agreements ${what}?`,
  ],
  ['哪些?(?:文件|文档|合同|协议)(?:没有|缺少|不含)(.+)', 'lacking', (what) => `关于${what}有什么规定？`],
  ['哪些(?:文件|文档|合同|协议)(?:有|包含|提到了?)(.+)', 'files', (what) => `关于${what}有什么规定？`],
  [`(?:sum up|sum|total) (?:all |the )+(.*${MONEY}\\b.*)`, 'total', howMuch],
  [`${SUMMARY}((?: of)?(?: ${ALL_OF_IT})?)${LENGTH}`, 'summary', () => ''],
  [`what (?:is|are) (${ALL_OF_IT}) about`, 'summary', () => ''],
  ['what are the (?:main|key) (points|ideas|findings)\\b.*', 'summary', () => ''],
  [`${SUMMARY}(?: of)?(?: .*? (?:about|regarding|concerning)(?! \\d))? (.+?)${LENGTH}`, 'topic', about],
  ['(?:帮我)?(?:简要)?(总结|概括|概述).*', 'summary', () => ''],
  [`(${STATED_AMOUNT}.*)`, 'lookup', asAsked],
  ['(?:how many|count(?: all)?(?: the)?|what is the (?:total )?number of) (.+)', 'count', which],
  ['(.*有多少[个家名位份条].*)', 'count', (all) => asAsked(all.replace(/(?:一共|总共|共)?有多少./, '有哪些'))],
  ['(?:add up|what is the (?:sum|total) of) (?:all |every |the )*(.+)', 'total', howMuch],
  ['(how much .+?),? (?:in total|in all|altogether)', 'total', asAsked],
  ['(.*(?:一共|总共|合计).*多少.*)', 'total', (all) => asAsked(all.replace(/一共|总共|合计/, ''))],
  [
    '(?:(?:(?:give me|make|write) an? (?:\\w+ )?list of|list(?! price)|enumerate)(?: all(?: of)?| every| each)?|(?:name|find|show(?: me)?|give(?: me)?|(?:what|who) (?:are|were)) (?:all(?: of)?|every|each))(?: the)? (.+)',
    'list',
    which,
  ],
  ['which of (?:the |these )?(.+)', 'list', which],
  ['which ((?:\\w+ )?\\w+s (?:are|were|have) .+)', 'list', which],
  ['(?:列出|列举)(?:所有的?|全部的?)?(.+)', 'list', (what) => `有哪些${what}？`],
  ['(.*哪些.*)', 'list', asAsked],
];

const LEANS_ON_EARLIER =
  /^(?:and|but|so|what about|how about)\b|\b(?:it|its|he|him|his|she|her|they|them|their|those)\b|\b(?:that|this|there|then)\W*$|^\W*\w+\W*$|[它他她那]/i;

/** An answer that tells of the read, in words that no document shares. */
const ONLY_A_REPORT = /^(?:Not found\b|(?:Found in|Missing from) \d+ of )/;

export function intentOf({ question, history }: Pick<AskRequest, 'question' | 'history'>): Intent {
  const { problem } = splitRequest(question);
  const last = history.at(-1);
  const earlier =
    last && LEANS_ON_EARLIER.test(problem)
      ? `${last.question} ${ONLY_A_REPORT.test(last.answer) ? '' : withoutMarks(last.answer).slice(0, 200)}`.trim()
      : undefined;
  const bare = problem
    .replace(/\s+/g, ' ')
    .replace(PREAMBLE, '')
    .replace(/[ .!?。？！]+$/, '');
  for (const [pattern, kind, probe] of RULES) {
    const what = new RegExp(`^${pattern}$`, 'i').exec(bare)?.[1];
    if (what !== undefined) return { kind, probe: probe(what) || problem, earlier };
  }
  return { kind: 'lookup', probe: problem, earlier };
}

/** Whether the answer needs all the evidence there is, and not only the best. */
export const wantsEverything = ({ kind }: Intent): boolean => kind !== 'lookup';

export const asksOfFiles = ({ kind }: Intent): boolean => kind === 'files' || kind === 'lacking';

/** Not a year, nor "one", which more often introduces an item than counts them. */
const NUMBER =
  /(?<![\w.,-])(?!(?:1\d|20)\d\d\b)\d[\d,.]*\)?|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|dozen)\b/iu;

/**
 * "How many days of notice?" asks for a number that the text states, and not for a count of passages. So it is if
 * a number stands before the noun, or if the only passage holds one. The sentences are the best ones, in order.
 */
export function statesTheCount(question: string, sentences: readonly string[]): boolean {
  const noun = /\b(?:how many|number of) (\p{L}+)/iu.exec(question)?.[1]?.replace(/e?s$/i, '');
  const counting = new RegExp(`(?:${NUMBER.source})[ -](?!the |an? )(?:\\p{L}+ )?${noun ?? '(?!)'}`, 'iu');
  return sentences.slice(0, 3).some((sentence) => (sentences.length === 1 ? NUMBER : counting).test(sentence));
}
