/** An attachment that tells when its element is scrolled into sight, and out of it. */
export const watchView = (tell: (isInView: boolean) => void) => (element: Element) => {
  const observer = new IntersectionObserver((entries) => tell(entries.at(-1)?.isIntersecting ?? true));
  observer.observe(element);
  return () => observer.disconnect();
};

/** An attachment that scrolls to its element, once the page around it is laid out. */
export function bringToMiddle(element: Element) {
  const frame = requestAnimationFrame(() => element.scrollIntoView({ block: 'center', inline: 'center' }));
  return () => cancelAnimationFrame(frame);
}
