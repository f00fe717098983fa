import { z } from 'zod';
import { Conversation } from '../chat/messages.ts';

const origin = { line: z.number(), task: z.string().optional() };

/** A row as it was understood, whatever shape it had. */
export const Example = z.union([
  /** `question` is the user's turn without its document, where the row held the two apart. */
  Conversation.extend({ ...origin, question: z.string().optional() }),
  z.object({ text: z.string(), ...origin }),
]);
export type Example = z.infer<typeof Example>;

export interface Problem {
  readonly line: number;
  readonly message: string;
}

/** What is wrong with one row, and what to do about it. The other rows are kept. */
export class RowError extends Error {}

const optionalText = z.string().min(1).optional();

/** How a file is read, where its own names do not say. */
export const ColumnOptions = z.object({
  /** A name, or a number from 1. A recipe file gives that as a number. */
  sheet: z.union([z.string().min(1), z.number().transform(String)]).optional(),
  encoding: optionalText,
  promptColumn: optionalText,
  /** Builds the prompt from several columns, each named in braces. */
  promptTemplate: optionalText,
  answerColumn: optionalText,
  /** Makes the reply one JSON object, with these keys. */
  answerColumns: z.array(z.string().min(1)).min(1).optional(),
  /** These four are for files with one message a row. */
  conversationColumn: optionalText,
  roleColumn: optionalText,
  contentColumn: optionalText,
  assistantRole: optionalText,
});
export type ColumnOptions = z.infer<typeof ColumnOptions>;

export interface DataSource extends ColumnOptions {
  readonly data: string;
  /** Whoever reads it has no options for naming columns. */
  readonly needsUsualNames?: boolean;
}

export const describeProblem = (file: string, { line, message }: Problem): string => `${file} line ${line}: ${message}`;

export const emptyFile = (file: string): string => `${file} has no rows; add some examples to it.`;
