import { InvalidArgumentError, type Command } from 'commander';
import { parse } from 'yaml';
import type { Api, RecipeReport } from '../api/contract.ts';
import { describeProblems, UsageError } from '../api/helpers.ts';
import { examples, MODEL_HELP, SERVER_HELP, withDevice, type Commands, type InputOf } from './options.ts';
import { describeCheck, describeRecipe, describeRecipes } from './recipe-text.ts';
import type { Job, Session } from './session.ts';

type Request = InputOf<Api['recipes']['run']>;
type Options = Pick<Request, 'size' | 'device'> & { set?: Record<string, unknown> };

const SOURCE_HELP = "a built-in recipe's name, or a YAML file";
const SIZE_HELP = 'laptop (the default), smoke, or another that the recipe has';
const ID_HELP = 'its id, from "recipes list"';

function assignment(text: string, earlier: Options['set'] = {}): Options['set'] {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  try {
    if (name) return { ...earlier, [name]: parse(value, { maxAliasCount: 0, logLevel: 'error' }) as unknown };
  } catch {
    // The advice is the same.
  }
  throw new InvalidArgumentError('Write NAME=VALUE with a value in YAML, as in steps=20 or "lengths=[512, 1024]".');
}

const withInputs = (command: Command): Command =>
  command
    .argument('<recipe>', SOURCE_HELP)
    .option('--size <size>', SIZE_HELP)
    .option('--model <model>', `the one that is trained: ${MODEL_HELP}`)
    .option('--writer <model>', `who writes the questions: any MODEL, or ${SERVER_HELP}`)
    .option('--teacher <model>', 'whose research is imitated (default: the writer)')
    .option('--judge <model>', 'who judges answers (default: the writer)')
    .option('--documents <paths...>', 'the files and folders to learn from')
    .option('--library <name>', "or a library's documents")
    .option('--set <name=value>', 'any other input, as "recipes check" lists them; repeat it for several', assignment);

const requestOf = (source: string, { size, device, set, ...named }: Options): Request => ({
  ...{ source, size, device },
  inputs: { ...set, ...named },
});

async function follow(session: Session, job: Job<RecipeReport>): Promise<void> {
  const report = await session.followSaving(job, 'recipe');
  session.print(report, () => describeRecipe(report));
}

export const runRecipe = (session: Session, request: Request): Promise<void> =>
  follow(session, (call) => session.api.recipes.run(request, call));

export async function checkRecipe(session: Session, request: Request): Promise<void> {
  const check = await session.api.recipes.check(request);
  if (check.problems.length > 0) throw new UsageError(describeProblems(check.problems));
  session.print(check, () => describeCheck(check));
}

export const recipeCommands: Commands = (program, session) => {
  const api = session.api.recipes;
  const recipes = program
    .command('recipes')
    .description('take a model through several stages, from documents to scores');
  const add = (name: string, description: string, ...usage: string[]): Command =>
    examples(
      recipes.command(name).description(description),
      ...usage.map((words) => `recipes ${name} ${words}`.trim()),
    );

  add('list', 'the built-in recipes, and those that have been started', '').action(async () => {
    const [{ recipes: builtIn }, started] = [await api.builtIn(), await api.list()];
    session.print({ builtIn, ...started }, () => describeRecipes(builtIn, started.recipes));
  });

  add('print', "a recipe's YAML, to read or to change", 'qwenlong-l1.5 > mine.yaml', 'research --size smoke')
    .argument('<recipe>', SOURCE_HELP)
    .option('--size <size>', 'writes that size into the inputs, and leaves out the others')
    .action(async (source: string, { size }: Options) => {
      const text = await api.print({ source, size });
      session.print(text, () => text.yaml.trimEnd());
    });

  withInputs(add('check', 'find every fault of a recipe, and start nothing', 'mine.yaml --documents reports/')).action(
    (source: string, options: Options) => checkRecipe(session, requestOf(source, options)),
  );

  const run = add(
    'run',
    'check a recipe and run it, reusing the stages that have not changed',
    'qwenlong-l1.5 --documents reports/ --writer qwen3-8b',
    'research --library contracts --size smoke --set steps=4',
    'mine.yaml',
  );
  withDevice(withInputs(run)).action((source: string, options: Options) =>
    runRecipe(session, requestOf(source, options)),
  );

  withDevice(add('resume', 'go on at the stage that stopped', 'ID').argument('<id>', ID_HELP)).action(
    (recipe: string, { device }: Options) => follow(session, (call) => api.resume({ recipe, device }, call)),
  );

  add('show', "each stage's status, rows and scores", 'ID')
    .argument('<id>', ID_HELP)
    .action(async (recipe: string) => {
      const report = await api.show({ recipe });
      session.print(report, () => describeRecipe(report));
    });

  add('stop', 'have a recipe save and stop, whichever process runs it', 'ID')
    .argument('<id>', ID_HELP)
    .action(async (recipe: string) => {
      const result = await api.stop({ recipe });
      session.print({ recipe, ...result }, () => `${recipe} ${result.wasRunning ? 'is stopping' : 'is not running'}.`);
    });

  add('delete', 'delete its record, rows and scores; its runs, question sets and models stay', 'ID')
    .argument('<id>', ID_HELP)
    .action(async (recipe: string) => {
      await api.delete({ recipe });
      session.print({ recipe }, () => `Deleted ${recipe}. Its runs, question sets and models are kept.`);
    });

  examples(recipes, 'recipes list', 'recipes run qwenlong-l1.5 --documents reports/ --size smoke', 'recipes show ID');
};
