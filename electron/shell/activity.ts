import { BrowserWindow, Notification, powerSaveBlocker } from 'electron';
import type { MenuCommand } from '../api/shell-bridge.ts';
import type { FromService } from './channels.ts';
import { tellPage } from './window.ts';

let blocker: number | undefined;

function notify(title: string, body: string, command: MenuCommand): void {
  if (BrowserWindow.getFocusedWindow() || !Notification.isSupported()) return;
  new Notification({ title, body }).on('click', () => tellPage(command)).show();
}

/** Keeps the machine awake during long work, and tells a user who is elsewhere when it ends. */
export function reflectActivity({ active, run, read, test, set, recipe }: FromService): void {
  if (active > 0) blocker ??= powerSaveBlocker.start('prevent-app-suspension');
  else if (blocker !== undefined) {
    powerSaveBlocker.stop(blocker);
    blocker = undefined;
  }
  if (run && run.status !== 'stopped') {
    const title = run.status === 'completed' ? 'Training is complete' : 'Training failed';
    notify(title, run.name, { kind: 'go', screen: 'runs', run: run.run });
  }
  if (read && read.state !== 'stopped') {
    const title = read.state === 'answered' ? 'The answer is ready' : 'Reading failed';
    notify(title, read.question, { kind: 'thread', library: read.library, thread: read.thread });
  }
  if (test && test.status !== 'stopped') {
    const title = test.status === 'completed' ? test.headline : 'The long-context test failed';
    notify(title, test.title, { kind: 'test', test: test.test });
  }
  if (set && set.status !== 'stopped') {
    const title = set.status === 'completed' ? 'The questions are ready' : 'Writing questions failed';
    notify(title, set.title, { kind: 'set', set: set.set });
  }
  if (recipe && recipe.status !== 'stopped') {
    const title = recipe.status === 'completed' ? 'The recipe is complete' : 'The recipe failed';
    notify(title, recipe.title, { kind: 'recipe', recipe: recipe.recipe });
  }
}
