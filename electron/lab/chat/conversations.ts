import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { describeFailure } from '../errors.ts';
import { namesIn } from '../workspace/files.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import { conversationsFolder, type Workspace } from '../workspace/workspace.ts';
import { Strength } from './chat-service.ts';
import { Habits } from './habits.ts';
import { Sampling } from './language-model.ts';

export const ConversationId = z.string().regex(/^[\w-]{1,64}$/);

const Answer = z.object({
  model: z.string(),
  text: z.string(),
  reasoning: z.string().optional(),
  cutOff: z.boolean().optional(),
});

const Content = z.object({
  title: z.string(),
  /** One, or two side by side. Each goes on from its own answers. */
  sides: z
    .array(z.object({ model: z.string(), strength: Strength }))
    .min(1)
    .max(2),
  settings: z.object({ ...Habits.shape, ...Sampling.shape }),
  turns: z.array(z.object({ prompt: z.string(), answers: z.array(Answer) })),
});

export const SavedConversation = Content.extend({ id: ConversationId });
export type SavedConversation = z.infer<typeof SavedConversation>;

export interface ConversationSummary {
  readonly id: string;
  readonly title: string;
  readonly updated?: string;
  /** Why it cannot be opened. */
  readonly error?: string;
}

const Stored = Content.extend({ updated: z.string() });

const fileOf = (workspace: Workspace, id: string): string => path.join(conversationsFolder(workspace), `${id}.json`);

export const openConversation = async (workspace: Workspace, id: string): Promise<SavedConversation> => ({
  id,
  ...(await readRecord(fileOf(workspace, id), Content)),
});

export const saveConversation = (workspace: Workspace, { id, ...content }: SavedConversation): Promise<void> =>
  writeRecord(fileOf(workspace, id), { updated: new Date().toISOString(), ...content });

export const removeConversation = (workspace: Workspace, id: string): Promise<void> =>
  rm(fileOf(workspace, id), { force: true });

/** The latest first. */
export async function listConversations(workspace: Workspace): Promise<ConversationSummary[]> {
  const names = await namesIn(conversationsFolder(workspace));
  const ids = names.flatMap((name) => ConversationId.safeParse(/^(.*)\.json$/.exec(name)?.[1]).data ?? []);
  const summaries: ConversationSummary[] = [];
  for (const id of ids) {
    try {
      const { title, updated } = await readRecord(fileOf(workspace, id), Stored);
      summaries.push({ id, title, updated });
    } catch (error) {
      summaries.push({ id, title: id, error: describeFailure(error) });
    }
  }
  return summaries.sort((a, b) => (b.updated ?? '').localeCompare(a.updated ?? ''));
}
