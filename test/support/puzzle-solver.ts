// Answers the long-context test's prompts from their text alone, as a model that never errs would.

export function tally(words) {
  const counts = new Map();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

export const bodyOf = (prompt) => prompt.slice(prompt.indexOf('\n\n') + 2, prompt.lastIndexOf('\n\n'));

const commonest = (words, count) =>
  tally(words)
    .slice(0, count)
    .map(([word]) => word);

/** It remembers only the last `reach` characters of the text. */
export function solve(prompt, reach = Infinity) {
  const [body, question] = [bodyOf(prompt).slice(-reach), prompt.slice(prompt.lastIndexOf('\n\n') + 2)];
  if (question.includes('pass key')) return /pass key is (\d+)/.exec(body)?.slice(1) ?? [];
  if (question.includes('ten words')) return commonest(body.match(/[a-z]+/g), 10);
  if (question.includes('invented words')) return commonest(body.match(/[a-z]+/g), 3);
  if (question.includes('variables')) {
    const holders = [/\d+/.exec(question)[0]];
    for (const [, name, source] of body.matchAll(/Let (\w+) = (\w+)\./g))
      if (holders.includes(source)) holders.push(name);
    return holders.slice(1);
  }
  const keys = question.match(/\w+(-\w+)+/g);
  return [...body.matchAll(/secret \w+ for (\S+) is ([\w-]+)\./g)].flatMap(([, key, value]) =>
    keys.includes(key) ? value : [],
  );
}

/** For `mockServer`. */
export const forgetful = (reach) => (body) => solve(body.messages.at(-1).content, reach).join(', ') || 'I do not know.';
