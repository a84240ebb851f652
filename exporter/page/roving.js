// The map and each long list are one stop for Tab. Arrow keys move within them.

/** The attribute of such a group. */
export const ROVING = { "data-roving": "" };

/** @param {Element} group */
const itemsOf = (group) => /** @type {HTMLElement[]} */ ([...group.querySelectorAll("a, button")]);

/** @type {WeakMap<Element, HTMLElement>} By group. */
const tabStops = new WeakMap();

/** @param {Element} group */
export const tabStopOf = (group) => tabStops.get(group);

/** @param {Element} group */
function setTabStop(group) {
  const items = itemsOf(group);
  const stop = [
    items.find((item) => item === document.activeElement),
    items.find((item) => item.hasAttribute("aria-current")),
    items.find((item) => item === tabStops.get(group)),
    items.at(0),
  ].find(Boolean);
  for (const item of items) item.tabIndex = item === stop ? 0 : -1;
  if (stop) tabStops.set(group, stop);
}

/**
 * Redraws a pane. If the link or button at hand goes, the one in its place takes over the focus.
 * @param {HTMLElement} pane
 * @param {() => void} redraw
 */
export function keepFocus(pane, redraw) {
  const index = itemsOf(pane).findIndex((item) => item === document.activeElement);
  redraw();
  if (index >= 0 && !pane.contains(document.activeElement)) {
    const items = itemsOf(pane);
    (items[index] ?? items.at(-1))?.focus({ preventScroll: true });
  }
  for (const group of [pane, ...pane.querySelectorAll("[data-roving]")])
    if (group.hasAttribute("data-roving")) setTabStop(group);
}

/**
 * The closest one in the next line up or down.
 * @param {HTMLElement[]} items
 * @param {HTMLElement} from
 * @param {number} direction
 */
function itemBeyond(items, from, direction) {
  const here = from.getBoundingClientRect();
  const beyond = items
    .map((item) => {
      const { top, bottom, left, right } = item.getBoundingClientRect();
      return {
        item,
        gap: Math.round(direction > 0 ? top - here.bottom : here.top - bottom),
        across: Math.abs(left + right - here.left - here.right),
      };
    })
    .filter(({ gap }) => gap >= -1);
  return beyond.sort((a, b) => a.gap - b.gap || a.across - b.across).at(0)?.item;
}

/** @param {HTMLElement[]} items @param {HTMLElement} from @param {string} key */
function itemAfterKey(items, from, key) {
  const index = items.indexOf(from);
  if (key === "ArrowUp" || key === "ArrowDown")
    return itemBeyond(items, from, key === "ArrowUp" ? -1 : 1) ?? from;
  return {
    ArrowLeft: items[index - 1] ?? from,
    ArrowRight: items[index + 1] ?? from,
    Home: items[0],
    End: items.at(-1),
  }[key];
}

export function startRoving() {
  document.addEventListener("keydown", (event) => {
    const from = /** @type {HTMLElement} */ (event.target);
    const group = from.matches("a, button") && from.closest("[data-roving]");
    const next =
      group &&
      !(event.altKey || event.ctrlKey || event.metaKey) &&
      itemAfterKey(itemsOf(group), from, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  document.addEventListener("focusin", ({ target }) => {
    const group = /** @type {Element} */ (target).closest("[data-roving]");
    if (group) setTabStop(group);
  });
}
