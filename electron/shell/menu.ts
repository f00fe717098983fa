import path from 'node:path';
import { app, Menu, shell, type MenuItemConstructorOptions } from 'electron';
import { defaultWorkspace } from '../api/helpers.ts';
import type { FileKind, Screen } from '../api/shell-bridge.ts';
import { chooseFiles } from './dialogs.ts';
import { installCommand } from './install-command.ts';
import { mainWindow, tellPage } from './window.ts';

const SCREENS: readonly (readonly [screen: Screen, label: string, key?: string])[] = [
  ['wizard', 'Fine-Tune'],
  ['runs', 'Runs'],
  ['models', 'Models'],
  ['chat', 'Chat'],
  ['evaluate', 'Evaluate'],
  ['merge', 'Merge'],
  ['documents', 'Documents'],
  ['context', 'Long Context'],
  ['questions', 'Questions'],
  ['recipes', 'Recipes', 'Shift+R'],
  ['serving', 'Serve', 'Shift+S'],
];

const LINE = { type: 'separator' } as const;

async function open(kind: FileKind): Promise<void> {
  const paths = await chooseFiles(mainWindow().webContents, kind);
  if (paths.length > 0) tellPage({ kind: 'open', paths, as: kind });
}

export function installMenu(): void {
  const isMac = process.platform === 'darwin';
  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        { id: 'new', label: 'New Fine-Tune', accelerator: 'CmdOrCtrl+N', click: () => tellPage({ kind: 'new' }) },
        { id: 'open', label: 'Open Examples…', accelerator: 'CmdOrCtrl+O', click: () => void open('data') },
        { id: 'add-documents', label: 'Add Documents…', click: () => void open('documents') },
        { id: 'new-set', label: 'Write Questions…', click: () => tellPage({ kind: 'set', set: '' }) },
        { id: 'open-recipe', label: 'Open Recipe…', click: () => void open('recipe') },
        { label: 'Import Model…', click: () => void open('model') },
        LINE,
        { label: 'Show Workspace Folder', click: () => void shell.openPath(defaultWorkspace().root) },
        { id: 'install-command', label: 'Install the “whetstone” Command…', click: () => void installCommand() },
        LINE,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        ...SCREENS.map(([screen, label, key], index) => ({
          id: screen,
          label,
          accelerator: `CmdOrCtrl+${key ?? index + 1}`,
          click: () => tellPage({ kind: 'go', screen }),
        })),
        LINE,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        LINE,
        { role: 'togglefullscreen' },
        ...(app.isPackaged ? [] : ([{ role: 'reload' }, { role: 'toggleDevTools' }] as const)),
      ],
    },
    { role: 'windowMenu' },
    {
      role: 'help',
      submenu: [
        {
          label: 'Third-Party Notices',
          enabled: app.isPackaged,
          click: () => void shell.openPath(path.join(process.resourcesPath, 'THIRD-PARTY-NOTICES.txt')),
        },
        ...(isMac ? [] : [{ role: 'about' } as const]),
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
