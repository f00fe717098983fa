import { z } from 'zod';
import { Conversation } from '../chat/messages.ts';

const origin = { line: z.number(), task: z.string().optional() };

/** A row as it was understood, whatever shape it had. */
export const Example = z.union([Conversation.extend(origin), z.object({ text: z.string(), ...origin })]);
export type Example = z.infer<typeof Example>;

export interface Problem {
  readonly line: number;
  readonly message: string;
}

/** What is wrong with one row, and what to do about it. The other rows are kept. */
export class RowError extends Error {}

export const ColumnOptions = z.object({
  promptColumn: z.string().min(1).optional(),
  /** Builds the prompt from several columns, each named in braces. */
  promptTemplate: z.string().min(1).optional(),
  answerColumn: z.string().min(1).optional(),
});
export type ColumnOptions = z.infer<typeof ColumnOptions>;

export const describeProblem = (file: string, { line, message }: Problem): string => `${file} line ${line}: ${message}`;
