// AgentFounder's high-order synthesis: a recorded run, told as a choice among alternatives at each step.
import path from 'node:path';
import { z } from 'zod';
import { pick, seededRandom, shuffled } from '../../../../native/random.ts';
import { actionOf, readBlocks } from '../../agents/blocks.ts';
import { inSteps } from '../../agents/recorded.ts';
import { describeProblem, type Example } from '../../datasets/example.ts';
import { openData } from '../../datasets/open-data.ts';
import { asText, indexOfName, shortened } from '../../datasets/raw-rows.ts';
import { ProblemList, readExamples } from '../../datasets/read-examples.ts';
import { UsageError } from '../../errors.ts';
import { allOf } from '../budget.ts';
import { seedFrom, type Draft, type Lead, type Studio } from '../studio.ts';
import { fenced, words, type Task } from '../voice.ts';

const ALTERNATIVES = 2;
/** Of each earlier result, in characters, when an alternative is asked for. */
const SHOWN_RESULT = 600;
const STREAM = 4;

const Option = z.object({ thought: words(300), search: words(120) });

const OTHER_STEP: Task<z.infer<typeof Option>> = {
  name: 'alternative',
  instruction:
    'A researcher has a question and may have taken some steps. Give a thought and a search that could come next. Reply in JSON.',
  examples: [
    [
      fenced('Question: Where does the bridge that Ines Varga designed stand?'),
      { thought: 'I must first learn which bridge she designed.', search: 'Ines Varga bridge' },
    ],
    [
      fenced(
        'Question: Who leads the owner of Nordvik Mills?\nsearch: Nordvik Mills owner\nResult: Pell Group owns Nordvik Mills.',
      ),
      { thought: 'The owner is Pell Group, so I need its leader.', search: 'Pell Group leader' },
    ],
  ],
  schema: Option,
  tokens: 140,
};

export interface RecordedRun {
  readonly line: number;
  readonly question: string;
  readonly steps: readonly { readonly thought: string; readonly action: string; readonly result?: string }[];
  readonly succeeded: boolean;
}

/** For each line, whether each of its rows says that it failed. A JSON list may be all one line. */
async function failuresIn(data: string): Promise<Map<number, boolean[]>> {
  const lines = new Map<number, boolean[]>();
  for await (const row of (await openData({ data })).rows()) {
    const failed = 'names' in row && /^(?:false|0|no)$/i.test(asText(row.values[indexOfName(row.names, 'success')]));
    if (!lines.get(row.line)?.push(failed)) lines.set(row.line, [failed]);
  }
  return lines;
}

/** A run failed if its `success` says so, or if it came to no answer. */
export async function* recordedRuns(data: string): AsyncGenerator<RecordedRun> {
  const [failures, problems, examples] = [await failuresIn(data), new ProblemList(data), [] as Example[]];
  for await (const example of readExamples({ data, needsUsualNames: true }, problems)) examples.push(example);
  const [problem] = problems.problems;
  if (problem) throw new UsageError(describeProblem(data, problem));
  let runs = 0;
  for (const example of examples) {
    const failed = failures.get(example.line)?.shift();
    const { messages } = 'messages' in example ? inSteps(example) : { messages: [] };
    const steps = messages.flatMap(({ role, content }, index) => {
      const [blocks, next] = [role === 'assistant' ? readBlocks(content) : [], messages[index + 1]];
      const action = actionOf(blocks);
      const thought = blocks
        .filter((block) => block !== action)
        .map(({ text }) => text)
        .join(' ');
      return action
        ? { thought, action: `${action.tag}: ${action.text}`, result: next?.role === 'tool' ? next.content : undefined }
        : [];
    });
    if (steps.length === 0) continue;
    const succeeded = !failed && Boolean(steps.at(-1)?.action.startsWith('answer:'));
    runs++;
    yield {
      line: example.line,
      question: messages.find(({ role }) => role === 'user')?.content ?? '',
      steps,
      succeeded,
    };
  }
  if (runs === 0)
    throw new UsageError(`${data} holds no recorded run; give --runs the rows that "whetstone distil" wrote.`);
}

async function draftOf({ writer, request }: Studio, file: string, run: RecordedRun): Promise<Draft> {
  const { line, question, steps, succeeded } = run;
  const random = seededRandom(request.seed, STREAM, line);
  const [text, soFar] = [[`Question: ${question}`], [`Question: ${question}`]];
  let alternatives = 0;
  for (const [index, { thought, action, result }] of steps.entries()) {
    const seeds = Array.from({ length: ALTERNATIVES }, () => seedFrom(random));
    const written = await allOf(seeds.map((seed) => writer.perform(OTHER_STEP, fenced(soFar.join('\n')), seed)));
    const others = new Map<string, string>(
      written.flatMap((one) => (one ? [[`search: ${one.search.trim()}`, one.thought.trim()] as const] : [])),
    );
    others.delete(action);
    alternatives += others.size;
    const options = shuffled([...others, [action, thought] as const], random);
    text.push(`\nStep ${index + 1}`, ...options.map(([step, why], place) => `Option ${place + 1}: ${why} (${step})`));
    const chosen = options.findIndex(([step]) => step === action) + 1;
    text.push(
      `${pick(['I choose', 'I will take'], random)} option ${chosen}.`,
      ...(result === undefined ? [] : [`Result: ${result}`]),
    );
    soFar.push(action, `Result: ${shortened(result ?? '', SHOWN_RESULT)}`);
  }
  text.push(`\nThe run ${succeeded ? 'succeeded' : 'failed'}.`);
  const name = path.basename(file);
  return {
    ...{ kind: 'decisions', question, answer: '', text: text.join('\n'), quotations: [] },
    origin: { file, name, source: `${name}, line ${line}`, version: '', start: 0, end: 0, quote: question },
    details: { steps: steps.length, alternatives },
    rejected: alternatives > 0 ? undefined : 'unwritten',
  };
}

export async function* decisions(studio: Studio, file: string): AsyncGenerator<Lead> {
  for await (const run of recordedRuns(file))
    yield { key: ['run', run.question, run.steps], write: () => draftOf(studio, file, run) };
}
