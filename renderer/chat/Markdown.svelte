<script lang="ts">
  import DOMPurify from 'dompurify';
  import { MARKDOWN_TAGS, markdownToHtml } from './markdown.ts';

  const { text }: { text: string } = $props();

  function fill(element: HTMLElement): void {
    const allowed = { ALLOWED_TAGS: MARKDOWN_TAGS, ALLOWED_ATTR: ['start', 'align'] };
    element.replaceChildren(DOMPurify.sanitize(markdownToHtml(text), { ...allowed, RETURN_DOM_FRAGMENT: true }) ?? '');
  }
</script>

<div class="stack" {@attach fill}></div>

<style>
  div {
    overflow-wrap: anywhere;
  }

  div :global {
    :is(ul, ol) {
      padding-left: 22px;
    }

    :is(pre, :not(pre) > code) {
      border-radius: 5px;
      background: var(--panel);
    }

    pre {
      padding: 10px 12px;
      white-space: pre-wrap;
    }

    :not(pre) > code {
      padding: 1px 4px;
    }

    blockquote {
      margin: 0;
      padding-left: 12px;
      border-left: 3px solid var(--edge);
    }

    hr {
      width: 100%;
      border: 0;
      border-top: 1px solid var(--line);
    }

    th {
      position: static;
    }
  }
</style>
