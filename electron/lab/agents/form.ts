// Which block may follow which. One table gives both the grammar that a model writes in and the check of what it wrote.
import { isTool, readBlocks, type Block } from './blocks.ts';
import type { ToolName } from './settings.ts';
import type { NoteTag } from './trace.ts';

interface Role {
  readonly tag: NoteTag;
  /** Its text begins with one of these. */
  readonly openings?: readonly string[];
  /** Names of roles, `tool` or `answer`. */
  readonly next: readonly string[];
}

export interface Form {
  /** What the first step may begin with, and what any later one may. */
  readonly first: readonly string[];
  readonly later: readonly string[];
  readonly roles: Readonly<Record<string, Role>>;
  /** Whether a thought stands before every block, and not only before a step's first. */
  readonly thinksEach?: boolean;
  readonly boxed?: boolean;
}

/** How a step may end. */
export type Leave = 'tool' | 'answer' | 'either';

/** Characters of each block, for each token that a step may have. They make a model that rambles get to its call. */
const ROOM = { think: 1.2, thinkEach: 0.3, report: 1.4, note: 0.5, input: 0.5, answer: 0.8 };
/** llama.cpp refuses to count further. */
const MOST_REPEATS = 1900;

const repeated = (characters: number): string => (characters > MOST_REPEATS ? '+' : `{1,${Math.ceil(characters)}}`);

const literal = (text: string): string => JSON.stringify(text);

export const textRule = (characters: number, except = ''): string => `[^<${except}]${repeated(characters)}`;

export const blockRule = (tag: string, content: string): string => `"<${tag}>" ${content} "</${tag}>"`;

function shortestWay({ roles }: Form, from: readonly string[], goal: string): string[] {
  const ways = from.map((name) => [name]);
  for (const way of ways) {
    const last = way.at(-1) ?? '';
    if (last === goal) return way;
    for (const name of roles[last]?.next ?? []) if (!way.includes(name)) ways.push([...way, name]);
  }
  throw new RangeError(`The form has no way to ${goal}.`);
}

/** In GBNF. Where only one end is left, the step takes the shortest way there, and so cannot go in circles. */
export function grammarOf(
  form: Form,
  { isFirst, leave, tools, tokens }: { isFirst: boolean; leave: Leave; tools: readonly ToolName[]; tokens: number },
): string {
  const room = (kind: keyof typeof ROOM): number => ROOM[kind] * tokens;
  const ruleName = (name: string): string => `to-${name.replaceAll('_', '-')}`;
  const anyOf = (names: readonly string[]): string => `(${names.map(ruleName).join(' | ')})`;
  const begins = isFirst ? form.first : form.later;
  const way = leave === 'either' ? undefined : shortestWay(form, begins, leave);
  // Code needs its comparisons.
  const inputOf = (tool: ToolName): string =>
    tool === 'code' ? `([^<] | "<" [^/|<])${repeated(room('report'))}` : textRule(room('input'), '\\n');
  const answer = form.boxed
    ? `${literal('\\boxed{')} ${textRule(room('answer'), '{}\\\\')} "}"`
    : textRule(room('answer'));
  const roles = Object.entries(form.roles).map(([name, { tag, openings, next }]) => {
    const text = textRule(room(tag === 'report' ? 'report' : 'note'));
    const content = openings ? `(${openings.map(literal).join(' | ')}) ("." ${text})?` : text;
    const after = way?.includes(name) ? way.slice(way.indexOf(name) + 1).slice(0, 1) : next;
    return `${ruleName(name)} ::= ${blockRule(tag, content)} "\\n" ${form.thinksEach ? 'thought ' : ''}${anyOf(after)}`;
  });
  return [
    `root ::= thought ${anyOf(way?.slice(0, 1) ?? begins)}`,
    `thought ::= ${blockRule('think', textRule(room(form.thinksEach ? 'thinkEach' : 'think')))} "\\n"`,
    ...roles,
    `to-tool ::= ${tools.map((tool) => blockRule(tool, inputOf(tool))).join(' | ')}`,
    `to-answer ::= ${blockRule('answer', answer)}`,
  ].join('\n');
}

function fits(form: Form, name: string, { tag, text }: Block): boolean {
  const role = form.roles[name];
  if (!role) return name === 'tool' ? isTool(tag) : tag === name;
  return tag === role.tag && (role.openings?.some((opening) => text.startsWith(opening)) ?? true);
}

/** Whether a step is nothing but blocks, in an order that the form allows, up to a call or an answer. */
export function keepsForm(form: Form, written: string, isFirst: boolean): boolean {
  const blocks = readBlocks(written);
  const visible = (text: string): number => text.replace(/\s/g, '').length;
  const inBlocks = blocks.map(({ tag, text }) => `<${tag}>${text}</${tag}>`).join('');
  if (visible(inBlocks) !== visible(written)) return false;
  let [allowed, needsThought] = [isFirst ? form.first : form.later, true];
  for (const block of blocks) {
    if (needsThought !== (block.tag === 'think')) return false;
    if (block.tag === 'think') needsThought = false;
    else {
      const name = allowed.find((candidate) => fits(form, candidate, block));
      if (name === undefined) return false;
      [allowed, needsThought] = [form.roles[name]?.next ?? [], form.thinksEach ?? false];
    }
  }
  return allowed.length === 0 && blocks.at(-1)?.tag !== 'think';
}
