import path from 'node:path';
import { app, BrowserWindow, dialog, type OpenDialogOptions, type WebContents } from 'electron';
import { z } from 'zod';
import type { FileKind } from '../api/shell-bridge.ts';

const DATA_FILES = ['csv', 'tsv', 'xlsx', 'json', 'jsonl', 'ndjson', 'parquet', 'txt', 'md'];

const YAML_FILE: OpenDialogOptions = {
  filters: [{ name: 'YAML', extensions: ['yaml', 'yml'] }],
  properties: ['openFile'],
};

const CHOICES: Readonly<Record<FileKind, OpenDialogOptions>> = {
  data: {
    title: 'Choose your examples',
    filters: [
      { name: 'Data', extensions: DATA_FILES },
      { name: 'All files', extensions: ['*'] },
    ],
    properties: ['openFile'],
  },
  merge: { title: 'Choose a merge', ...YAML_FILE },
  recipe: { title: 'Choose a recipe', ...YAML_FILE },
  model: {
    title: 'Choose a model or an adapter',
    filters: [{ name: 'GGUF', extensions: ['gguf'] }],
    properties: ['openFile'],
  },
  folder: { title: 'Choose a Hugging Face or PEFT folder', properties: ['openDirectory'] },
  documents: {
    title: 'Choose documents',
    // Only a Mac's dialog takes files and folders at once.
    properties: ['openFile', 'multiSelections', ...(process.platform === 'darwin' ? (['openDirectory'] as const) : [])],
  },
  'document-folders': { title: 'Choose folders of documents', properties: ['openDirectory', 'multiSelections'] },
};

const Kind = z.enum(Object.keys(CHOICES) as FileKind[]);

export async function chooseFiles(sender: WebContents, kind: unknown): Promise<string[]> {
  const window = BrowserWindow.fromWebContents(sender);
  return window ? (await dialog.showOpenDialog(window, CHOICES[Kind.parse(kind)])).filePaths : [];
}

export async function chooseTarget(sender: WebContents, name: unknown): Promise<string | undefined> {
  const window = BrowserWindow.fromWebContents(sender);
  if (!window) return undefined;
  const { filePath } = await dialog.showSaveDialog(window, {
    buttonLabel: 'Export',
    defaultPath: path.join(app.getPath('downloads'), path.basename(z.string().parse(name))),
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  });
  return filePath || undefined;
}
