import fc from 'fast-check';
import { expect, test } from 'vitest';
import { markdownToHtml } from '../../renderer/chat/markdown.ts';
import { forWindow } from '../../renderer/shared/messages.ts';

test('Markdown is drawn, and HTML, links and pictures stay the text that they are', () => {
  expect(markdownToHtml('**a** `<b>`')).toBe('<p><strong>a</strong> <code>&lt;b&gt;</code></p>\n');
  expect(markdownToHtml('<img src=x> [here](http://a.test) ![b](c)')).toBe(
    '<p>&lt;img src=x&gt; here (http://a.test) ![b](c)</p>\n',
  );
});

test('no mixture of markup yields a tag that can act or fetch', () => {
  const pieces = [
    '<script>',
    '<pre>',
    '<a href=x>',
    '<img src=x>',
    '![',
    '[',
    '](',
    ')',
    'http://a.test',
    '```',
    '`',
    '\n',
    '\n\n',
    '# ',
    '- [x] ',
    '"',
    '<',
    '>',
    ': ',
    '\\',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => {
      expect(markdownToHtml(parts.join(''))).not.toMatch(/<(script|a|img|input)\b/);
    }),
    { numRuns: 1000 },
  );
});

test("the window's messages name its own controls, not flags and commands", () => {
  expect(forWindow('The disk is full; try again ("whetstone train --resume run-1" continues).')).toBe(
    'The disk is full; try again.',
  );
  expect(forWindow('--max-length 512 would fit, or raise --memory-limit.')).toBe(
    '“Longest row” 512 would fit, or raise “Memory limit”.',
  );
  expect(forWindow('a--lr and --lrx stay')).toBe('a--lr and --lrx stay');
});
