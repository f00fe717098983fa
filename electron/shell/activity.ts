import { BrowserWindow, Notification, powerSaveBlocker } from 'electron';
import type { FromService } from './channels.ts';
import { tellPage } from './window.ts';

let blocker: number | undefined;

/** Keeps the machine awake while a run trains, and tells a user who is looking elsewhere when it ends. */
export function reflectActivity({ active, ended }: FromService): void {
  if (active > 0) blocker ??= powerSaveBlocker.start('prevent-app-suspension');
  else if (blocker !== undefined) {
    powerSaveBlocker.stop(blocker);
    blocker = undefined;
  }
  if (!ended || ended.status === 'stopped' || BrowserWindow.getFocusedWindow() || !Notification.isSupported()) return;
  new Notification({
    title: ended.status === 'completed' ? 'Training is complete' : 'Training failed',
    body: ended.name,
  })
    .on('click', () => tellPage({ kind: 'go', screen: 'runs', run: ended.run }))
    .show();
}
