import path from 'node:path';
import { app, BrowserWindow, ipcMain, Menu } from 'electron';
import { defaultWorkspace } from '../api/helpers.ts';
import { reflectActivity } from './activity.ts';
import type { Channels } from './channels.ts';
import { chooseFile } from './dialogs.ts';
import { ServiceHost } from './service-host.ts';
import { isOurPage, openWindow, registerScheme, serveRenderer } from './window.ts';

const channels: Channels = { connect: 'whetstone:connect', chooseFile: 'whetstone:choose-file' };
const isMac = process.platform === 'darwin';

const service = new ServiceHost({
  onActivity: reflectActivity,
  onCrash: () => BrowserWindow.getAllWindows().forEach((window) => window.reload()),
});

function start(): void {
  serveRenderer();
  const menus = [...(isMac ? (['appMenu'] as const) : []), 'fileMenu', 'editMenu', 'viewMenu', 'windowMenu'] as const;
  Menu.setApplicationMenu(Menu.buildFromTemplate(menus.map((role) => ({ role }))));
  ipcMain.on(channels.connect, ({ senderFrame, ports }) => {
    if (isOurPage(senderFrame)) service.connect(ports);
  });
  ipcMain.handle(channels.chooseFile, ({ senderFrame, sender }, kind) =>
    isOurPage(senderFrame) ? chooseFile(sender, kind) : undefined,
  );
  app.on('activate', () => {
    if (BrowserWindow.getAllWindows().length === 0) openWindow();
  });
  openWindow();
}

app.setName('Whetstone');
// By default Chromium's files would lie loose in the workspace on a Mac.
app.setPath('userData', path.join(defaultWorkspace().root, '.window'));
registerScheme();
app.on('window-all-closed', () => {
  if (!isMac) app.quit();
});
app.once('will-quit', (event) => {
  event.preventDefault();
  void service.close().then(() => app.exit());
});
void app.whenReady().then(start);
