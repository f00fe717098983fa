import { Marked } from 'marked';

const escaped = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

// HTML, links and pictures are shown as the text that they are, so a reply can neither act nor fetch.
const marked = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    image: ({ raw }) => escaped(raw),
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
    link({ href, text, tokens }) {
      const words = this.parser.parseInline(tokens);
      return href.endsWith(text) ? words : `${words} (${escaped(href)})`;
    },
    heading({ tokens }) {
      return `<p><strong>${this.parser.parseInline(tokens)}</strong></p>`;
    },
  },
});

export const MARKDOWN_TAGS = 'p br hr em strong del code pre blockquote ul ol li table thead tbody tr th td'.split(' ');

export function markdownToHtml(text: string): string {
  try {
    return marked.parse(text, { async: false });
  } catch {
    // Nesting so deep that the parser gives up.
    return `<pre>${escaped(text)}</pre>`;
  }
}
