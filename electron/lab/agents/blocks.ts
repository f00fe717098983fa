// A step as a model writes it: blocks of text, each between its tags.
import { disarming } from '../chat/tags.ts';
import { ToolName } from './settings.ts';
import { NoteTag } from './trace.ts';

export type Tag = NoteTag | ToolName | 'answer';

export interface Block {
  readonly tag: Tag;
  readonly text: string;
}

const WRITTEN: readonly Tag[] = [...NoteTag.options, ...ToolName.options, 'answer'];
const GIVEN = ['result', 'observation', 'question', 'summary', 'candidate'] as const;

export const asText = disarming([...WRITTEN, ...GIVEN]);

export const tagged = (tag: Tag | (typeof GIVEN)[number], text: string): string => `<${tag}>${asText(text)}</${tag}>`;

export const isTool = (tag: string): tag is ToolName => ToolName.safeParse(tag).success;

/** A block goes back from its closing tag to the nearest opening one. */
export function readBlocks(written: string): Block[] {
  const blocks: Block[] = [];
  const opened = new Map<string, number>();
  for (const { 0: mark, 1: slash, 2: name, index } of written.matchAll(/<(\/?)(\w+)>/g)) {
    const tag = WRITTEN.find((known) => known === name);
    if (!tag) continue;
    const start = opened.get(tag);
    if (!slash) opened.set(tag, index + mark.length);
    else if (start !== undefined) {
      blocks.push({ tag, text: written.slice(start, index).trim() });
      opened.clear();
    }
  }
  return blocks;
}

export const writeBlocks = (blocks: readonly Block[]): string =>
  blocks.map(({ tag, text }) => tagged(tag, text)).join('\n');

/** What the step does: its first call or answer. */
export const actionOf = (blocks: readonly Block[]): Block | undefined =>
  blocks.find(({ tag }) => tag === 'answer' || isTool(tag));
