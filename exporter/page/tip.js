// Names the tile under the pointer or the focus.

import { byId, show } from "./dom.js";

const GAP = 8;

export function updateTip() {
  const tile = byId("tiles").querySelector("a:hover") ?? byId("tiles").querySelector("a:focus-visible");
  const tip = byId("tip");
  tip.hidden = !tile;
  if (!tile) return;
  show(tip, tile.getAttribute("aria-label"));
  const { left, width, top } = tile.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - GAP;
  tip.style.left = `${Math.max(GAP, Math.min(room, left + (width - tip.offsetWidth) / 2))}px`;
  tip.style.top = `${top - tip.offsetHeight - GAP}px`;
}

export function startTip() {
  for (const type of ["focusin", "focusout", "mouseover", "mouseleave"])
    byId("tiles").addEventListener(type, updateTip);
  addEventListener("scroll", updateTip, { capture: true });
}
