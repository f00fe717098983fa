import { expect, test } from 'vitest';
import { newTest, resumedTest } from '../../../../electron/lab/context-test/begin.ts';
import { casesOf } from '../../../../electron/lab/context-test/grid.ts';
import { testsIn } from '../../../../electron/lab/context-test/record.ts';
import { TestRequest } from '../../../../electron/lab/context-test/request.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';
import { tinyGguf } from '../../../support/tiny-models.ts';

const workspace = { root: scratchFolder() };
const model = await tinyGguf({ architecture: 'llama', sizes: { contextLength: 512 } });
const begin = (options) => newTest(workspace, TestRequest.parse({ model, ...options }), recordingContext());

test('a length that was begun by another route starts again, and a finished one stands', async () => {
  const { record } = await begin({ lengths: [512, 1024], tasks: ['passkey'], depths: 2 });
  const outcome = { promptTokens: 1, question: '', wanted: [], reply: '', cutOff: false, score: 1, seconds: 1 };
  const trials = casesOf(record.grid)
    .slice(0, 3)
    .map((one) => ({ ...one, ...outcome }));
  const resumed = async (kvType) => {
    const routes = record.routes.map((route) => ({ ...route, kvType }));
    await testsIn(workspace).save('begun', { ...record, routes, trials });
    const next = (await resumedTest(workspace, 'begun', recordingContext())).record;
    return [next.trials.length, ...next.routes.map((route) => route.kvType)];
  };
  expect(await resumed('f16')).toEqual([3, 'f16', 'f16']);
  expect(await resumed('q8_0')).toEqual([2, 'q8_0', 'f16']);
});

test("a length that the planner refuses is refused with the planner's reason", async () => {
  await expect(begin({ lengths: [512, 2 ** 20] })).rejects.toThrow(/^1,048,576 tokens cannot be tested\. .*at most/);
});

test('the default lengths leave room for reasoning', async () => {
  const shortest = async (options) => (await begin(options)).record.grid.lengths[0];
  expect([await shortest({}), await shortest({ thinking: 'on' })]).toEqual([1024, 2048]);
});
