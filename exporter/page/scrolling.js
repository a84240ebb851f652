// Scrolls one pane, and never the page around it.

const MARGIN = 24;

/**
 * Redraws a pane so that the row at hand stays where it is, whatever comes or goes above it.
 * @param {HTMLElement} pane
 * @param {() => void} redraw
 */
export function holdStill(pane, redraw) {
  const frame = pane.getBoundingClientRect();
  const anchor = [":focus", ":is(li, tr):hover", "[aria-current]"]
    .map((selector) => pane.querySelector(selector))
    .find((found) => {
      const box = found?.getBoundingClientRect();
      return box && box.bottom > frame.top && box.top < frame.bottom;
    });
  const before = anchor?.getBoundingClientRect().top ?? 0;
  redraw();
  if (anchor?.isConnected) pane.scrollTop += anchor.getBoundingClientRect().top - before;
}

/** @param {HTMLElement} pane @param {Element | null} element */
export function scrollTo(pane, element) {
  if (!element) return;
  const frame = pane.getBoundingClientRect();
  const { top, bottom } = element.getBoundingClientRect();
  if (top < frame.top) pane.scrollTop -= frame.top - top + MARGIN;
  else if (bottom > frame.bottom) pane.scrollTop += bottom - frame.bottom + MARGIN;
}
