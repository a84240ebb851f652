// The search box. The exporter does the searching, so the page needs no list of hosts.

import { ask, failureWords } from "./api.js";
import { byId, html, show } from "./dom.js";
import { hitsIn } from "./hits.js";
import { currentPlace, go, hrefOfOnly } from "./place.js";
import { sentence } from "./words.js";

/** @import {Hit} from "./hits.js" */

// Enough for as many hosts as are shown, with a dozen adapters each.
const MOST_ASKED = 100;
const TYPING_PAUSE_MS = 120;
// Open matches are asked for again, since a job may start while the reader looks for it.
const REPEAT_MS = 2000;

const input = /** @type {HTMLInputElement} */ (byId("search-text"));
/** @type {Hit[]} */
let hits = [];
let note = "";
let active = 0;
let searching = new AbortController();
let timer = 0;

/** @param {boolean} open */
function showHits(open) {
  const options = hits.map(({ title, about }, index) =>
    html(
      "div",
      { role: "option", id: `hit-${index}`, "aria-selected": String(index === active) },
      html("bdi", {}, title),
      html("bdi", { class: "quiet" }, about),
    ),
  );
  show(byId("search-hits"), options);
  show(byId("search-note"), note);
  byId("search-popup").hidden = !open || !(hits.length || note);
  input.setAttribute("aria-expanded", String(open && hits.length > 0));
  input.setAttribute("aria-activedescendant", open && hits.length ? `hit-${active}` : "");
  byId("search-hits").children[active]?.scrollIntoView({ block: "nearest" });
}

function stop() {
  clearTimeout(timer);
  searching.abort();
}

/** @param {number} pause In milliseconds. */
function searchAfter(pause) {
  stop();
  timer = setTimeout(search, pause);
}

/** Returns false if a later search has taken its place. */
async function search() {
  stop();
  const { signal } = (searching = new AbortController());
  // What is copied from the page has spaces that do not break, and names a link by a port and its far end.
  const text = input.value
    .replaceAll("\u00a0", " ")
    .replace(/( port \d+)\s*→.*/s, "$1")
    .trim();
  const reply = text
    ? await ask("search", { text, limit: MOST_ASKED }, signal).catch((error) => ({
        data: undefined,
        error: `cannot search: ${failureWords(error)}`,
      }))
    : undefined;
  if (signal.aborted) return false;
  // The first hit is whatever is best now. Any other was picked by the reader.
  const picked = active > 0 ? hits[active] : undefined;
  [hits, note] = reply?.data ? hitsIn(reply.data, text) : [[], reply?.error ? sentence(reply.error) : ""];
  active = Math.max(
    0,
    hits.findIndex(({ title, about }) => title === picked?.title && about === picked.about),
  );
  showHits(document.activeElement === input);
  if (text && !document.hidden) searchAfter(REPEAT_MS);
  return true;
}

function close() {
  stop();
  [hits, note, active] = [[], "", 0];
  showHits(false);
}

/** @param {Hit | undefined} hit */
function choose(hit) {
  if (!hit) return;
  close();
  go(hrefOfOnly(currentPlace(), hit.subject));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === "Enter") {
    // What is shown may be the answer to less text, or to an earlier moment.
    search().then((answered) => answered && choose(hits[active]));
  } else if (event.key === "Escape" && !byId("search-popup").hidden) {
    event.stopPropagation();
    close();
  } else if ((event.key === "ArrowDown" || event.key === "ArrowUp") && hits.length) {
    event.preventDefault();
    active = (active + (event.key === "ArrowDown" ? 1 : hits.length - 1)) % hits.length;
    showHits(true);
  }
}

export function startSearch() {
  input.addEventListener("input", () => {
    active = 0;
    searchAfter(TYPING_PAUSE_MS);
  });
  input.addEventListener("keydown", onKey);
  input.addEventListener("focus", () => searchAfter(TYPING_PAUSE_MS));
  input.addEventListener("blur", close);
  // Otherwise the box loses the focus, and the list closes before the click.
  byId("search-popup").addEventListener("mousedown", (event) => event.preventDefault());
  byId("search-hits").addEventListener("click", ({ target }) => {
    choose(
      hits[
        [...byId("search-hits").children].findIndex((option) => option.contains(/** @type {Node} */ (target)))
      ],
    );
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
