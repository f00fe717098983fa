import path from 'node:path';
import { app, BrowserWindow, ipcMain, shell } from 'electron';
import { defaultWorkspace } from '../api/helpers.ts';
import { reflectActivity } from './activity.ts';
import type { Channels } from './channels.ts';
import { chooseFiles, chooseTarget } from './dialogs.ts';
import { installMenu } from './menu.ts';
import { ServiceHost } from './service-host.ts';
import { isOurPage, mainWindow, pageListens, registerScheme, serveRenderer, tellPage } from './window.ts';

const channels: Channels = {
  connect: 'whetstone:connect',
  chooseFile: 'whetstone:choose-file',
  chooseTarget: 'whetstone:choose-target',
  reveal: 'whetstone:reveal',
  command: 'whetstone:command',
};
const isMac = process.platform === 'darwin';

const service = new ServiceHost({
  onActivity: reflectActivity,
  onCrash: () => BrowserWindow.getAllWindows().forEach((window) => window.reload()),
});

function start(): void {
  serveRenderer();
  installMenu();
  ipcMain.on(channels.connect, ({ senderFrame, ports }) => {
    if (isOurPage(senderFrame)) service.connect(ports);
  });
  ipcMain.handle(channels.chooseFile, ({ senderFrame, sender }, kind) =>
    isOurPage(senderFrame) ? chooseFiles(sender, kind) : [],
  );
  ipcMain.handle(channels.chooseTarget, ({ senderFrame, sender }, name) =>
    isOurPage(senderFrame) ? chooseTarget(sender, name) : undefined,
  );
  ipcMain.on(channels.reveal, ({ senderFrame }, file) => {
    if (isOurPage(senderFrame) && typeof file === 'string') shell.showItemInFolder(file);
  });
  ipcMain.on(channels.command, ({ senderFrame }) => {
    if (isOurPage(senderFrame)) pageListens();
  });
  app.on('activate', () => mainWindow());
  mainWindow();
}

app.setName('Whetstone');
// By default Chromium's files would lie loose in the workspace on a Mac.
app.setPath('userData', path.join(defaultWorkspace().root, '.window'));
registerScheme();
app.on('window-all-closed', () => {
  if (!isMac) app.quit();
});
// A file dropped on the Dock's icon.
app.on('open-file', (event, file) => {
  event.preventDefault();
  void app.whenReady().then(() => tellPage({ kind: 'open', paths: [file] }));
});
app.once('will-quit', (event) => {
  event.preventDefault();
  void service.close().then(() => app.exit());
});
// One window for a workspace, so that its runs share one queue.
app.on('second-instance', () => mainWindow().show());
if (app.requestSingleInstanceLock()) void app.whenReady().then(start);
else app.exit();
