export interface Fence {
  readonly language: string;
  readonly code: string;
}

/** Markdown's blocks of code. The last may be open, as in a reply that was cut off. */
export function fencesIn(text: string): Fence[] {
  const blocks = text.matchAll(/^[ \t]*```+(?!`)([^\n`]*)\n([^]*?)(?:^[ \t]*```+[ \t\r]*$|(?![^]))/gm);
  return [...blocks].map(([, label = '', code = '']) => ({ language: label.trim().toLowerCase(), code }));
}

/** A text that is nothing but one block, without its fence. */
export function unfenced(text: string): string {
  const [only, other] = fencesIn(text);
  const trimmed = text.trim();
  return only && !other && trimmed.startsWith('```') && trimmed.endsWith('```') ? only.code : text;
}
