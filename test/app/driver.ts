import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import axe from 'axe-core';
import { _electron as electron } from 'playwright-core';
import { expect } from 'vitest';
import { ROOT } from '../support/command.js';

const SCREENSHOTS = path.join(ROOT, '.cache', 'screenshots');
export const PATIENCE = { timeout: 300_000 };

/** The packaged app; or, to save packaging while working on a screen, the checkout. */
const program = () =>
  process.env.WHETSTONE_TEST_CHECKOUT
    ? {
        executablePath: createRequire(import.meta.url)('electron'),
        args: [ROOT],
        env: { WHETSTONE_NODE: process.execPath },
      }
    : { executablePath: path.join(ROOT, 'release', 'linux-unpacked', 'whetstone'), args: [], env: {} };

export async function launch(extraEnv) {
  const { executablePath, args, env } = program();
  const app = await electron.launch({
    executablePath,
    args: [...args, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
    env: { ...process.env, ...env, ...extraEnv },
  });
  return drive(app, await app.firstWindow());
}

export function drive(app, page) {
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const main = page.getByRole('main');
  const stepsDrawn = async () =>
    Number(
      /over (\d+) steps/.exec(await page.getByRole('img', { name: /^Loss/ }).getAttribute('aria-label'))?.[1] ?? 0,
    );

  return {
    app,
    page,
    errors,
    stepsDrawn,
    press: (name, within = main) => within.getByRole('button', { name, exact: true }).click(PATIENCE),
    see: (text) => main.getByText(text).first().waitFor(PATIENCE),
    menu: (id) => app.evaluate(({ Menu }, item) => Menu.getApplicationMenu().getMenuItemById(item).click(), id),
    expectStatus: (status) =>
      expect.poll(() => page.getByLabel('Status of the run').textContent(), PATIENCE).toBe(status),
    expectMoreSteps: async (count) => expect.poll(stepsDrawn, PATIENCE).toBeGreaterThan((await stepsDrawn()) + count),

    /** What the user will pick in the next native dialogs. */
    willChoose: (...files) =>
      app.evaluate(({ dialog, session }, chosen) => {
        dialog.showOpenDialog = async () => ({ filePaths: chosen });
        dialog.showSaveDialog = async () => ({ filePath: chosen[0] });
        session.defaultSession
          .removeAllListeners('will-download')
          .on('will-download', (_, item) => item.setSavePath(chosen[0]));
      }, files),

    async drop(...files) {
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
    },

    async killWorkers() {
      const { pid } = (await app.evaluate((shell) => shell.app.getAppMetrics())).find(
        ({ name }) => name === 'Whetstone Service',
      );
      execFileSync('pkill', ['-9', '-P', String(pid)]);
    },

    /** Takes a screenshot, light and dark, and has axe find nothing serious in either. */
    async look(name) {
      mkdirSync(SCREENSHOTS, { recursive: true });
      if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        await page.waitForTimeout(100);
        await page.screenshot({ path: path.join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
        const only = colorScheme === 'dark' ? { runOnly: ['color-contrast'] } : {};
        const { violations, passes } = await page.evaluate(
          (options) => window.axe.run({ preload: false, ...options }),
          only,
        );
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        const found = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
        expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
        expect(passes.length + violations.length).toBeGreaterThan(0);
      }
    },

    expectInSight: (part) =>
      expect
        .poll(
          () =>
            part.evaluate(
              (element) =>
                new Promise((resolve) =>
                  new IntersectionObserver(([{ isIntersecting }]) => resolve(isIntersecting)).observe(element),
                ),
            ),
          { timeout: 10_000 },
        )
        .toBe(true),

    scrollToEnd: () => page.locator('.page').evaluate((element) => (element.scrollTop = element.scrollHeight)),
  };
}
