// The map is one stop for Tab. Arrow keys move within it, and a tip names the tile at hand.

import { byId, show } from "./dom.js";

const allTiles = () => [...byId("tiles").querySelectorAll("a")];
const tabStop = () => allTiles().find((tile) => tile.tabIndex === 0);

/** @param {HTMLElement | undefined} tile */
function moveTabStop(tile) {
  tabStop()?.setAttribute("tabindex", "-1");
  tile?.setAttribute("tabindex", "0");
}

/** @param {() => void} redraw */
export function keepOneTabStop(redraw) {
  const before = tabStop();
  redraw();
  moveTabStop(before?.isConnected ? before : allTiles()[0]);
}

export function focusMap() {
  tabStop()?.focus();
}

/**
 * The closest one in the next line up or down.
 * @param {HTMLElement} from
 * @param {number} direction
 */
function tileBeyond(from, direction) {
  const here = from.getBoundingClientRect();
  const beyond = allTiles()
    .map((tile) => {
      const { top, left, right } = tile.getBoundingClientRect();
      return {
        tile,
        down: Math.round(direction * (top - here.top)),
        across: Math.abs(left + right - here.left - here.right),
      };
    })
    .filter(({ down }) => down > here.height / 2);
  return beyond.sort((a, b) => a.down - b.down || a.across - b.across).at(0)?.tile;
}

/** @param {HTMLAnchorElement} from @param {string} key */
function tileAfterKey(from, key) {
  const tiles = allTiles();
  const index = tiles.indexOf(from);
  if (key === "ArrowUp" || key === "ArrowDown") return tileBeyond(from, key === "ArrowUp" ? -1 : 1) ?? from;
  return {
    ArrowLeft: tiles[index - 1] ?? from,
    ArrowRight: tiles[index + 1] ?? from,
    Home: tiles[0],
    End: tiles.at(-1),
  }[key];
}

/** @param {Element | null | undefined} tile */
function showTip(tile) {
  const tip = byId("tip");
  tip.hidden = !tile;
  if (!tile) return;
  show(tip, tile.getAttribute("aria-label"));
  const { left, width, top } = tile.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${scrollX + Math.max(8, Math.min(room, left + (width - tip.offsetWidth) / 2))}px`;
  tip.style.top = `${scrollY + top - tip.offsetHeight - 10}px`;
}

export function updateTip() {
  showTip(byId("tiles").querySelector("a:hover") ?? byId("tiles").querySelector("a:focus-visible"));
}

export function startRoving() {
  const tiles = byId("tiles");
  tiles.addEventListener("keydown", (event) => {
    if (!(event.target instanceof HTMLAnchorElement) || event.altKey || event.ctrlKey || event.metaKey)
      return;
    const next = tileAfterKey(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  tiles.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLAnchorElement)) return;
    moveTabStop(target);
    showTip(target);
  });
  for (const type of ["focusout", "mouseover", "mouseleave"]) tiles.addEventListener(type, updateTip);
}
