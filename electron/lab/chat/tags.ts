/** Gives a function after which a text can close none of these tags, nor spell a control token for a server. */
export function disarming(tags: readonly string[]): (text: string) => string {
  const opening = new RegExp(String.raw`<(?=\||\s*(?:\/\s*)?(?:${tags.join('|')})\b)`, 'gi');
  return (text) => text.replace(opening, '‹');
}
