import { planReply, type Circumstances } from '../context/plan-window.ts';
import { openEngine } from '../context/open-engine.ts';
import { plannerFor } from '../context/planner.ts';
import { describeRoute, readsAlike, type WindowOptions } from '../context/route.ts';
import type { Compute } from '../devices/compute.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { Resident } from '../jobs/resident.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { ChatFormat } from './chat-format.ts';
import type { Engine } from './engine.ts';
import type { Habits } from './habits.ts';
import { newTokensOf, streamingTo, type Reply, type Sampling } from './language-model.ts';
import type { Message } from './messages.ts';

interface ReplyInput {
  readonly workspace: Workspace;
  readonly circumstances: Circumstances;
  readonly window: WindowOptions;
  readonly model: ResolvedModel;
  readonly compute: Compute;
  readonly habits: Habits;
  readonly messages: Message[];
  readonly sampling: Sampling;
  readonly strength: number;
}

const QUIETLY_READ = 1024;

/** Stays loaded for the conversation's next turn. The service starts a new worker for another model. */
const resident = new Resident<Engine>();
let lastWarning: string | undefined;

/** The engine for the conversation as it now is, and the length of its prompt. */
async function engineFor(input: ReplyInput, context: JobContext) {
  const { workspace, model, compute, habits, messages, sampling } = input;
  const engine = await resident.get((job) => openEngine(workspace, model, compute, undefined, job), context);
  const format = new ChatFormat(engine.vocabulary, habits);
  const [{ length }, { plan, trainedLength }] = [
    format.prompt({ messages }),
    plannerFor(input.circumstances, input.window),
  ];
  const window = planReply(plan, trainedLength, length, newTokensOf(sampling, format.thinks));
  if ('refusal' in window) throw new Error(`The conversation is too long. ${window.refusal}`);
  const { route, warning } = window;
  if (warning && warning !== lastWarning) context.report({ kind: 'notice', message: warning });
  lastWarning = warning;
  if (engine.adopt(route)) return { speaker: engine, length };
  if (!readsAlike(route)) context.report({ kind: 'plan', message: `It reads with ${describeRoute(route)}.` });
  await resident.unload();
  return { speaker: await resident.get((job) => openEngine(workspace, model, compute, route, job), context), length };
}

export function reply(input: ReplyInput, context: JobContext): Promise<Reply> {
  const { habits, messages, sampling, strength } = input;
  return resident.use(async () => {
    const { speaker, length } = await engineFor(input, context);
    await speaker.setAdapterStrength(strength);
    const onRead = length > QUIETLY_READ ? progressReporter(context, 'Reading', length) : undefined;
    return speaker.speaking(habits).reply({ messages }, { ...sampling, ...streamingTo(context), onRead });
  });
}
