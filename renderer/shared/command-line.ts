const PLAIN_WORD = /^[\w./:+=-][\w@./:+=,-]*$/;

/** For a POSIX shell, or for PowerShell, which also takes a comma for a list and curly quotes for straight ones. */
export function commandLine(words: readonly string[], isWindows = navigator.userAgent.includes('Windows')): string {
  const quoted = (word: string): string => {
    if (PLAIN_WORD.test(word) && !(isWindows && word.includes(','))) return word;
    return `'${isWindows ? word.replace(/['\u2018-\u201b]/g, '$&$&') : word.replaceAll("'", `'\\''`)}'`;
  };
  return ['whetstone', ...words].map(quoted).join(' ');
}
