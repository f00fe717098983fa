<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    wide?: boolean;
    onClose: () => void;
    /** Return was pressed, or a button that is not `type="button"`. */
    onSubmit: () => void;
    children: Snippet;
    buttons: Snippet;
  }

  const { title, wide = false, onClose, onSubmit, children, buttons }: Props = $props();

  function show(dialog: HTMLDialogElement) {
    const opener = document.activeElement;
    dialog.showModal();
    return () => opener instanceof HTMLElement && opener.focus();
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onSubmit();
  }
</script>

<dialog {@attach show} class={{ wide }} aria-label={title} onclose={onClose}>
  <form class="stack" onsubmit={submit}>
    <h2>{title}</h2>
    {@render children()}
    <div class="row buttons">{@render buttons()}</div>
  </form>
</dialog>

<style>
  dialog {
    /* For contrast checkers, which know nothing of the top layer. */
    z-index: 3;
    width: 540px;
    padding: 22px;
    border: 1px solid var(--line);
    border-radius: 14px;
    background: var(--page);
    color: inherit;
    box-shadow: 0 18px 60px #00000040;
  }

  .wide {
    width: 740px;
  }

  dialog::backdrop {
    background: #00000050;
  }

  form {
    gap: 14px;
  }

  h2 {
    font-size: 16px;
    overflow-wrap: anywhere;
  }

  .buttons {
    justify-content: end;
  }
</style>
