import type { Evaluation } from '../api/contract.ts';
import { CATALOGUE } from '../api/helpers.ts';
import { examples, MODEL_HELP, type Commands } from './options.ts';
import { excerpt, table } from './terminal.ts';

const SHOWN_ROWS = 10;

function compare(before: Evaluation, after: Evaluation, run: string): string {
  const rows = after.rows
    .slice(0, SHOWN_ROWS)
    .map(({ prompt, reference, output }, index) => [
      excerpt(prompt, 46),
      reference,
      excerpt(before.rows[index]?.output ?? '', 30),
      excerpt(output, 12),
    ]);
  const right = ({ rows: all }: Evaluation): string =>
    `${all.filter(({ reward }) => reward === 1).length} of ${all.length}`;
  return [
    table([['HELD-OUT TICKET', 'RIGHT TEAM', 'BEFORE', 'AFTER'], ...rows]),
    `Right answers under the same instruction: ${right(before)} before, ${right(after)} after.`,
    `Try it: whetstone chat --model ${run} "I was charged twice"`,
  ].join('\n\n');
}

export const demoCommand: Commands = (program, session) => {
  const { api } = session;
  const demo = program
    .command('demo')
    .description('tune a small model to sort support tickets, and show its answers before and after')
    .option('--model <model>', MODEL_HELP, CATALOGUE.fallback)
    .action(async ({ model }: { model: string }) => {
      const { data, heldOut = data, system } = (await api.overview()).samples.categories;
      const habits = { system, thinking: 'off' } as const;
      const score = (of: string) =>
        session.follow((call) => api.evaluate({ model: of, data: heldOut, maxNewTokens: 12, ...habits }, call));
      const before = await score(model);
      const recipe = { model, data, lr: 1e-3, epochs: 3, validation: 0, ...habits };
      const { run } = await session.followSaving((call) => api.runs.train(recipe, call), 'run');
      const after = await score(run);
      session.print({ run, before, after }, () => `\n${compare(before, after, run)}`);
    });
  examples(demo, 'demo', 'demo --model qwen3-0.6b');
};
