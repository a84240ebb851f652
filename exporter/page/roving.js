// The map and each long list are one stop for Tab. Arrow keys move within them.

/** @param {Element} group */
const itemsOf = (group) => /** @type {HTMLElement[]} */ ([...group.querySelectorAll("[data-rove]")]);

/** @param {Element} group */
export const tabStopOf = (group) => itemsOf(group).find((item) => item.tabIndex === 0);

/** @param {Element} group @param {HTMLElement | undefined} item */
function moveTabStop(group, item) {
  tabStopOf(group)?.setAttribute("tabindex", "-1");
  item?.setAttribute("tabindex", "0");
}

/** The attributes of an item. */
export const ROVING = { "data-rove": "", tabindex: -1 };

/** @param {Element} group @param {() => void} redraw */
export function keepOneTabStop(group, redraw) {
  const before = tabStopOf(group);
  const hadFocus = before === document.activeElement;
  const index = before ? itemsOf(group).indexOf(before) : 0;
  redraw();
  const items = itemsOf(group);
  const chosen = hadFocus ? undefined : items.find((item) => item.hasAttribute("aria-current"));
  const stop = chosen ?? (before?.isConnected ? before : (items[hadFocus ? index : 0] ?? items.at(-1)));
  moveTabStop(group, stop);
  // When the item at hand has gone, its neighbour takes over.
  if (hadFocus && stop !== before) stop?.focus({ preventScroll: true });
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

/** @param {HTMLElement} group */
export function startRoving(group) {
  /** @param {Event} event */
  const itemOf = ({ target }) =>
    target instanceof HTMLElement && "rove" in target.dataset ? target : undefined;
  group.addEventListener("keydown", (event) => {
    const from = itemOf(event);
    const next =
      from &&
      !(event.altKey || event.ctrlKey || event.metaKey) &&
      itemAfterKey(itemsOf(group), from, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  group.addEventListener("focusin", (event) => itemOf(event) && moveTabStop(group, itemOf(event)));
}
