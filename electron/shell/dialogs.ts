import { BrowserWindow, dialog, type OpenDialogOptions, type WebContents } from 'electron';
import { z } from 'zod';

const CHOICES: Readonly<Record<'data' | 'model', OpenDialogOptions>> = {
  data: {
    title: 'Choose your examples',
    filters: [{ name: 'Data', extensions: ['jsonl', 'csv', 'tsv', 'txt', 'md'] }],
  },
  model: { title: 'Choose a model', filters: [{ name: 'GGUF', extensions: ['gguf'] }] },
};

export async function chooseFile(sender: WebContents, kind: unknown): Promise<string | undefined> {
  const window = BrowserWindow.fromWebContents(sender);
  if (!window) return undefined;
  const { filePaths } = await dialog.showOpenDialog(window, {
    ...CHOICES[z.enum(['data', 'model']).parse(kind)],
    properties: ['openFile'],
  });
  return filePaths[0];
}
