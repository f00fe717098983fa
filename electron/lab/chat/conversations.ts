import { z } from 'zod';
import { WindowOptions } from '../context/route.ts';
import { RecordId, TitledRecords } from '../workspace/titled-records.ts';
import { conversationsFolder, type Workspace } from '../workspace/workspace.ts';
import { Strength } from './chat-service.ts';
import { Habits } from './habits.ts';
import { Sampling } from './language-model.ts';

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
  settings: z.object({ ...Habits.shape, ...Sampling.shape, ...WindowOptions.shape }),
  turns: z.array(z.object({ prompt: z.string(), answers: z.array(Answer) })),
});

export const SavedConversation = Content.extend({ id: RecordId });
export type SavedConversation = z.infer<typeof SavedConversation>;

export const conversationsIn = (workspace: Workspace) => new TitledRecords(conversationsFolder(workspace), Content);
