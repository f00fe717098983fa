import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Stands for the folder that a stored workspace was made in. */
export const PLACE = '{workspace}';

export function replacePaths(root, from, to) {
  for (const name of readdirSync(root, { recursive: true }).filter((name) => /\.(jsonl?|yaml)$/.test(name)))
    writeFileSync(path.join(root, name), readFileSync(path.join(root, name), 'utf8').replaceAll(from, to));
}

/** Sentences for people, which may be reworded. */
const WORDING = new Set(['headline', 'findings', 'message', 'detail']);

const each = (list, open) => Promise.all(list.map(open));

/** All that a workspace holds, as the API shows it. */
export async function viewsOf(api, root) {
  const { port, origins } = await api.serving.status();
  const views = {
    models: (await api.models.list()).models.map(({ name, quant, base, present }) => ({ name, quant, base, present })),
    runs: await each((await api.runs.list()).runs, async ({ run, name }) => {
      const report = await api.runs.show({ run });
      const rollouts = report.recipe.method === 'grpo' ? await api.runs.rollouts({ run }) : undefined;
      return { ...report, name, rollouts };
    }),
    conversations: await each(await api.conversations.list(), ({ id }) => api.conversations.open({ id })),
    libraries: await each(await api.libraries.list(), async (summary) => {
      const library = summary.id;
      const threads = await each(await api.threads.list({ library }), ({ id }) =>
        api.threads.open({ library, thread: id }),
      );
      return { ...summary, threads };
    }),
    tests: await each((await api.context.list()).tests, ({ test }) => api.context.show({ test })),
    sets: await each((await api.questions.list()).sets, async ({ set }) => ({
      ...(await api.questions.show({ set })),
      page: await api.questions.page({ set }),
    })),
    recipes: await each((await api.recipes.list()).recipes, ({ recipe }) => api.recipes.show({ recipe })),
    web: await api.web.status(),
    serving: { port, origins },
  };
  const portable = (key, value) =>
    WORDING.has(key) ? undefined : typeof value === 'string' ? value.replaceAll(root, PLACE) : value;
  return JSON.parse(JSON.stringify(views, portable));
}
