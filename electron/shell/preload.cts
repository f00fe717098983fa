import electron = require('electron');
import type { ConnectMessage, MenuCommand, ShellBridge } from '../api/shell-bridge.ts' with {
  'resolution-mode': 'import',
};
import type { Channels } from './channels.ts' with { 'resolution-mode': 'import' };

declare const window: {
  addEventListener(
    type: 'message',
    listener: (event: { source: unknown; data: unknown; ports: never[] }) => void,
  ): void;
};

const { contextBridge, ipcRenderer, webUtils } = electron;
const channels: Channels = {
  connect: 'whetstone:connect',
  chooseFile: 'whetstone:choose-file',
  chooseTarget: 'whetstone:choose-target',
  reveal: 'whetstone:reveal',
  command: 'whetstone:command',
};

// A port cannot cross the context bridge, but it can come in a message.
window.addEventListener('message', ({ source, data, ports }) => {
  if (source === window && data === ('whetstone:connect' satisfies ConnectMessage)) {
    ipcRenderer.postMessage(channels.connect, null, [...ports]);
  }
});

const bridge: ShellBridge = {
  hasInsetTitleBar: process.platform === 'darwin',
  chooseFiles: (kind) => ipcRenderer.invoke(channels.chooseFile, kind) as Promise<string[]>,
  chooseTarget: (name) => ipcRenderer.invoke(channels.chooseTarget, name) as Promise<string | undefined>,
  reveal: (path) => ipcRenderer.send(channels.reveal, path),
  pathOf: (file) => webUtils.getPathForFile(file),
  onCommand(listener) {
    const relay = (_event: unknown, command: MenuCommand): void => listener(command);
    ipcRenderer.on(channels.command, relay).send(channels.command);
    return () => void ipcRenderer.off(channels.command, relay);
  },
};
contextBridge.exposeInMainWorld('whetstoneShell', bridge);
