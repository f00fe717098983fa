// Between what the user says each column is for, and the options that the service reads a file with.
import type { ColumnOptions, DataPreview } from '../../electron/api/contract.ts';

export type Role = 'ignore' | 'prompt' | 'answer' | 'conversation' | 'speaker' | 'message';

const IDENTIFIER = /(^|[\s_-])(id|no|nr|number|key|index)$|^#$/i;

/** One for each column. With `asFields`, whatever is neither prompt nor identifier is to be extracted. */
export function guessRoles(preview: DataPreview, asFields: boolean): Role[] {
  const { columns, guess, promptColumns, answerColumn, rows } = preview;
  const holdsObjects = rows[0]?.cells[columns.indexOf(answerColumn ?? '')]?.trimStart().startsWith('{');
  const isField = (name: string): boolean =>
    asFields && !holdsObjects && promptColumns.length > 0 && !guess.roleColumn && !IDENTIFIER.test(name);
  return columns.map((name) => {
    if (name === guess.conversationColumn) return 'conversation';
    if (name === guess.roleColumn) return 'speaker';
    if (name === guess.contentColumn) return 'message';
    if (promptColumns.includes(name)) return 'prompt';
    return name === answerColumn || isField(name) ? 'answer' : 'ignore';
  });
}

export const columnsWith = (role: Role, columns: readonly string[], roles: readonly Role[]): string[] =>
  columns.filter((_, index) => roles[index] === role);

/** Each column on a line of its own, under its name. */
export const templateFor = (prompts: readonly string[]): string =>
  prompts.map((name) => `${name.replace(/[{}]/g, '$&$&')}: {${name}}`).join('\n');

/** The options, or what the user must still choose. */
export function optionsFor(
  columns: readonly string[],
  roles: readonly Role[],
  { asFields, template }: { asFields: boolean; template?: string },
): ColumnOptions | string {
  const named = (role: Role): string[] => columnsWith(role, columns, roles);
  const [[conversationColumn], [roleColumn], [contentColumn]] = [
    named('conversation'),
    named('speaker'),
    named('message'),
  ];
  if (conversationColumn && roleColumn && contentColumn) return { conversationColumn, roleColumn, contentColumn };
  if (conversationColumn ?? roleColumn ?? contentColumn)
    return 'For one message a row, mark a column each as Conversation, Speaker and Message.';
  const [prompts, answers] = [named('prompt'), named('answer')];
  if (prompts.length === 0) return 'Mark the column that the model reads as Prompt.';
  if (answers.length === 0) return `Mark what the model should write as ${asFields ? 'Field' : 'Answer'}.`;
  return {
    ...(prompts.length > 1 || template
      ? { promptTemplate: template || templateFor(prompts) }
      : { promptColumn: prompts[0] }),
    ...(asFields || answers.length > 1 ? { answerColumns: answers } : { answerColumn: answers[0] }),
  };
}
