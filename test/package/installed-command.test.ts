import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';
import { launch, UNPACKED } from './packaged-app.ts';
import { expectToTrain } from './trains.ts';

const home = path.join(scratchFolder(), `Zoë's "home" $HOME`);
const folder = path.join(home, 'my `apps`; bin', 'bin', 'Whetstone');
const command = path.join(home, '.local', 'bin', 'whetstone');
mkdirSync(path.dirname(folder), { recursive: true });
execFileSync('cp', ['--archive', '--reflink=auto', UNPACKED, folder]);

const app = await launch({ HOME: home }, folder);
afterAll(() => app.close());

/** Does what the menu item does, and gives the dialog that it shows. */
const installCommand = () =>
  app.evaluate(async ({ app, dialog }) => {
    let shown;
    dialog.showMessageBox = async (options) => (shown = options);
    const load = process.getBuiltinModule('node:module').createRequire(`${app.getAppPath()}/`);
    await load('./dist/electron/shell/install-command.js').installCommand();
    return shown;
  });

test('the installed command trains with no Node on the path, whatever characters its folders hold', async () => {
  expect(await installCommand()).toMatchObject({
    message: 'The whetstone command is installed.',
    detail: expect.stringContaining(`Add ${path.dirname(command)} to your PATH`),
  });
  const PATH = scratchFolder();
  symlinkSync('/bin/readlink', path.join(PATH, 'readlink'));
  await expectToTrain(command, { PATH });
});

test("the app says so when someone else's file has the command's name, and leaves it", async () => {
  mkdirSync(path.dirname(command), { recursive: true });
  rmSync(command, { force: true });
  writeFileSync(command, 'mine');
  expect(await installCommand()).toMatchObject({
    type: 'warning',
    detail: expect.stringContaining(`${command} exists`),
  });
  expect(readFileSync(command, 'utf8')).toBe('mine');
});
