import { z } from 'zod';
import { Habits } from '../chat/habits.ts';
import { Sampling } from '../chat/language-model.ts';
import { WindowOptions } from '../context/route.ts';
import { DeviceChoice } from '../devices/compute.ts';
import { RecordId } from '../workspace/titled-records.ts';
import { TaskGroup, TaskName } from './catalogue.ts';
import { Selection } from './grid.ts';

const Length = z
  .number()
  .int()
  .min(512)
  .max(2 ** 24);

export const WindowsRequest = z.strictObject({
  model: z.string().min(1),
  /** In tokens, reply included. */
  lengths: z.array(Length).min(1).max(24).optional(),
  device: DeviceChoice.default('auto'),
  ...WindowOptions.shape,
});
export type WindowsRequest = z.infer<typeof WindowsRequest>;

export const TestRequest = WindowsRequest.extend({
  tasks: z
    .array(z.enum([...TaskGroup.options, ...TaskName.options]))
    .min(1)
    .default(['quick']),
  /** How many, evenly from the start of the text to its end. */
  depths: z.number().int().min(1).max(21).default(5),
  samples: z.number().int().min(1).max(500).default(1),
  /** Documents to take prose from. */
  files: z.array(z.string().min(1)).optional(),
  library: z.string().min(1).optional(),
  encoding: z.string().min(1).optional(),
  ...Habits.pick({ system: true, thinking: true }).shape,
  thinkingBudget: Sampling.shape.thinkingBudget.unwrap().default(1024),
  seed: Sampling.shape.seed.unwrap().default(0),
});
export type TestRequest = z.infer<typeof TestRequest>;

export const OneTest = z.strictObject({ test: RecordId });

export const RepliesRequest = OneTest.extend(Selection.shape);
