import electron = require('electron');
import type { ConnectMessage, ShellBridge } from '../api/shell-bridge.ts' with { 'resolution-mode': 'import' };
import type { Channels } from './channels.ts' with { 'resolution-mode': 'import' };

declare const window: {
  addEventListener(
    type: 'message',
    listener: (event: { source: unknown; data: unknown; ports: never[] }) => void,
  ): void;
};

const { contextBridge, ipcRenderer, webUtils } = electron;
const channels: Channels = { connect: 'whetstone:connect', chooseFile: 'whetstone:choose-file' };

// A port cannot cross the context bridge, but it can come in a message.
window.addEventListener('message', ({ source, data, ports }) => {
  if (source === window && data === ('whetstone:connect' satisfies ConnectMessage)) {
    ipcRenderer.postMessage(channels.connect, null, [...ports]);
  }
});

const bridge: ShellBridge = {
  chooseFile: (kind) => ipcRenderer.invoke(channels.chooseFile, kind) as Promise<string | undefined>,
  pathOf: (file) => webUtils.getPathForFile(file),
};
contextBridge.exposeInMainWorld('whetstoneShell', bridge);
