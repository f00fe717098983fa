import { TextFile } from '../../datasets/text-stream.ts';
import type { JobContext } from '../../jobs/events.ts';
import type { ExtractedText } from '../document.ts';

export async function extractText(
  file: string,
  encoding: string | undefined,
  context: JobContext,
): Promise<ExtractedText> {
  context.signal.throwIfAborted();
  let text = '';
  for await (const piece of new TextFile(file, encoding).pieces()) text += piece;
  return { text: text.replace(/\r\n?/g, '\n'), pages: [], headings: [], unread: [], scanned: [] };
}
