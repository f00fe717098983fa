import path from 'node:path';
import { BrowserWindow, nativeTheme, protocol, session, type WebFrameMain } from 'electron';
import { installedFile } from '../api/helpers.ts';
import type { MenuCommand } from '../api/shell-bridge.ts';
import { rendererFile } from '../api/static-files.ts';
import type { Channels } from './channels.ts';

const SCHEME = 'whetstone';
const HOME = `${SCHEME}://app/`;

/** Before the app is ready. A scheme of our own gives the page an origin, which a file would not have. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

export function serveRenderer(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const file = await rendererFile(new URL(url).pathname);
    return file ? new Response(file.body, { headers: file.headers }) : new Response(null, { status: 404 });
  });
  session.defaultSession.setPermissionRequestHandler((_contents, permission, allow) =>
    allow(permission === 'clipboard-sanitized-write'),
  );
  // It would download dictionaries.
  session.defaultSession.setSpellCheckerEnabled(false);
}

export const isOurPage = (frame: WebFrameMain | null): boolean => frame?.url.startsWith(HOME) ?? false;

let current: BrowserWindow | undefined;
/** Commands for a page that does not listen yet. */
let undelivered: MenuCommand[] | undefined;

function openWindow(): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Whetstone',
    ...(process.platform === 'linux' && { icon: installedFile('resources', 'icon.png') }),
    width: 1180,
    height: 800,
    minWidth: 900,
    minHeight: 560,
    ...(process.platform === 'darwin' && { titleBarStyle: 'hiddenInset' }),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#1c1c1e' : '#ffffff',
    webPreferences: {
      preload: path.join(import.meta.dirname, 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  window.on('closed', () => (current = undefined));
  undelivered = [];
  void window.loadURL(HOME);
  return window;
}

/** Opens one if there is none, as on a Mac after the last was closed. */
export const mainWindow = (): BrowserWindow => (current ??= openWindow());

export function tellPage(command: MenuCommand): void {
  const window = mainWindow();
  window.show();
  if (undelivered) undelivered.push(command);
  else window.webContents.send('whetstone:command' satisfies Channels['command'], command);
}

export function pageListens(): void {
  const waiting = undelivered ?? [];
  undelivered = undefined;
  waiting.forEach(tellPage);
}
