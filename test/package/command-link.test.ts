import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { linkCommand, writeBatchCommand } from '../../electron/shell/command-link.ts';
import { scratchFile, scratchFolder } from '../support/scratch.ts';

const onWindows = process.platform === 'win32';

describe.skipIf(onWindows)('a link', () => {
  const SCRIPT = '/Applications/Whetstone.app/Contents/Resources/bin/whetstone';

  test('takes the place of one to a copy of the app that has gone, and can be made twice', async () => {
    const link = path.join(scratchFolder(), 'new folder', 'whetstone');
    for (const script of ['/gone/resources/bin/whetstone', SCRIPT, SCRIPT]) {
      await linkCommand(script, link);
      expect(readlinkSync(link)).toBe(script);
    }
  });

  test("never takes the place of npm's link, or of a folder", async () => {
    const [link, npms] = [path.join(scratchFolder(), 'whetstone'), '../lib/node_modules/whetstone/main.js'];
    symlinkSync(npms, link);
    await expect(linkCommand(SCRIPT, link)).rejects.toThrow('this app did not put it there');
    expect(readlinkSync(link)).toBe(npms);
    await expect(linkCommand(SCRIPT, scratchFolder())).rejects.toThrow('this app did not put it there');
  });
});

describe('a batch file', () => {
  test("takes the place of an earlier one, but never of someone else's", async () => {
    const ours = path.join(scratchFolder(), 'whetstone.cmd');
    await writeBatchCommand('C:\\old\\whetstone.cmd', ours);
    await writeBatchCommand('C:\\100% new\\whetstone.cmd', ours);
    expect(readFileSync(ours, 'utf8')).toContain('=C:\\100%% new\\whetstone.cmd"\r\n');

    const theirs = scratchFile('whetstone.cmd', '@echo off\r\necho mine\r\n');
    await expect(writeBatchCommand('C:\\new\\whetstone.cmd', theirs)).rejects.toThrow('this app did not put it there');
    expect(readFileSync(theirs, 'utf8')).toContain('mine');
  });

  test.runIf(onWindows)('passes on arguments and input, whatever characters the path holds', async () => {
    const folder = path.join(scratchFolder(), "Zoë's 模型 & %PATH% (x86)!");
    mkdirSync(folder);
    const script = path.join(folder, 'whetstone.cmd');
    writeFileSync(script, '@node -p "JSON.stringify([process.argv[1], fs.readFileSync(0).toString()])" %*\r\n');
    const command = path.join(scratchFolder(), 'whetstone.cmd');
    await writeBatchCommand(script, command);
    const printed = execSync(`"${command}" "a & b"`, { input: 'typed', encoding: 'utf8' });
    expect(JSON.parse(printed)).toEqual(['a & b', 'typed']);
  });
});
