import path from 'node:path';
import { BrowserWindow, nativeTheme, protocol, session, type WebFrameMain } from 'electron';
import { rendererFile } from '../api/static-files.ts';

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
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, allow) => allow(false));
  // It would download dictionaries.
  session.defaultSession.setSpellCheckerEnabled(false);
}

export const isOurPage = (frame: WebFrameMain | null): boolean => frame?.url.startsWith(HOME) ?? false;

export function openWindow(): void {
  const window = new BrowserWindow({
    title: 'Whetstone',
    width: 1120,
    height: 780,
    minWidth: 820,
    minHeight: 560,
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
  void window.loadURL(HOME);
}
