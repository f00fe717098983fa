// The promises to users of earlier releases. `npm run store-release` made what is stored; it is never edited.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createService } from '../../electron/api/service.ts';
import { surface } from '../releases/surface.ts';
import { PLACE, replacePaths, viewsOf } from '../releases/views.ts';
import { scratchFolder } from '../support/scratch.ts';
import { finished } from '../support/service.ts';

const RELEASES = path.resolve(import.meta.dirname, '../releases');
const versions = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

describe.each(versions)('of release %s', (version) => {
  const stored = (name) => path.join(RELEASES, version, name);
  const views = JSON.parse(readFileSync(stored('views.json'), 'utf8'));
  const root = scratchFolder();
  cpSync(stored('workspace'), root, { recursive: true });
  replacePaths(root, PLACE, root);
  const service = createService({ workspace: { root } });
  const { api } = service;
  afterAll(() => service.close());

  test('every command, flag, route and field is still there', () => {
    const present = new Set(surface());
    const released = readFileSync(stored('surface.txt'), 'utf8').trim().split('\n');
    expect(released.filter((line) => !present.has(line))).toEqual([]);
  });

  test('all stored work opens as it did', async () => {
    await service.openai.resume();
    expect(await viewsOf(api, root)).toMatchObject(views);
  });

  test.for(views.runs.filter(({ status }) => status === 'stopped'))(
    'a stopped run by $recipe.method goes on',
    async (before) => {
      const { status, steps, metrics, notices } = await finished(api.runs.resume({ run: before.run, device: 'cpu' }));
      expect([status, steps, notices]).toEqual(['completed', before.totalSteps, before.notices]);
      expect(metrics.slice(0, before.steps)).toMatchObject(before.metrics);
    },
  );

  test('the result of a run is shown without being made again', async () => {
    const { run, heldOutRows } = views.runs.find(({ hasResult }) => hasResult);
    const events = [];
    const { rows } = await finished(api.runs.result({ run }), (event) => events.push(event));
    expect([rows.length, events]).toEqual([heldOutRows, []]);
  });

  const [{ recipe, stages }] = views.recipes;
  const scored = stages.filter(({ scores }) => scores.length > 0);

  test.for(scored)(
    'the model that stage $name scored has the same loss',
    async ({ model = views.recipes[0].model, scores }) => {
      const data = path.join(root, 'own', 'rows.jsonl');
      const { loss } = await finished(api.evaluate({ model, data, limit: 2, maxNewTokens: 2, device: 'cpu' }));
      // Processors round Q8_0 products differently.
      expect(loss).toBeCloseTo(scores[0].loss, 1);
    },
  );

  test('a recipe reuses all its stages', async () => {
    const again = await finished(api.recipes.resume({ recipe, device: 'cpu' }));
    expect(again.stages.map(({ status }) => status)).toEqual(stages.map(() => 'reused'));
  });
});
