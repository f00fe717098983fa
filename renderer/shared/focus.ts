/** When the button that was pressed has gone, the keyboard and a screen reader go on from this heading. */
export function takeLostFocus(heading: HTMLElement): void {
  if (document.activeElement === document.body) heading.focus({ preventScroll: true });
}
