// The search box. The exporter does the searching, so the page needs no list of hosts.

import { ask, failureWords } from "./api.js";
import { byId, html, show } from "./dom.js";
import { currentPlace, hrefOfSubject } from "./place.js";
import { kindWords, nameOf, sentence } from "./words.js";

/** @typedef {{title: string, about: string, subject: import("./place.js").Place, exact: boolean}} Hit */

const MOST_HITS = { nodes: 8, jobs: 4 };
// Enough for that many hosts with a dozen adapters each.
const MOST_ASKED = 100;
const TYPING_PAUSE_MS = 120;

const input = /** @type {HTMLInputElement} */ (byId("search-text"));
/** @type {Hit[]} */
let hits = [];
let note = "";
let active = 0;
let searching = new AbortController();
let found = Promise.resolve();

/**
 * A host's adapters come as one, if its name was typed.
 * @param {SearchAnswer["nodes"]} nodes
 * @param {string} text
 * @returns {Hit[]}
 */
function nodeHits(nodes, text) {
  return nodes.flatMap((node) => {
    const { guid, host, exact } = node;
    const named = host && (exact || host.toLowerCase().includes(text.toLowerCase()));
    const adapters = named ? nodes.filter((other) => other.host === host) : [];
    /** @type {Hit} */
    const hit =
      host && adapters.length > 1
        ? { title: host, about: "host", subject: { host }, exact }
        : { title: nameOf(node), about: `${kindWords(node)} ${guid}`, subject: { node: guid }, exact };
    return adapters.indexOf(node) > 0 ? [] : [hit];
  });
}

/** @param {SearchAnswer} answer @param {string} text @returns {[Hit[], string]} With a note. */
function hitsIn({ nodes, node_count, jobs }, text) {
  const places = nodeHits(nodes, text);
  const running = (jobs ?? []).map(({ id, name, user, exact }) => ({
    title: `Job ${id}`,
    about: [name, user].filter(Boolean).join(" · "),
    subject: { job: id },
    exact,
  }));
  const best = [...places.slice(0, MOST_HITS.nodes), ...running.slice(0, MOST_HITS.jobs)];
  if (best.length === 0) return [[], jobs ? "Nothing matches." : "No node matches, and jobs are not known."];
  const more = best.length < places.length + running.length || node_count > nodes.length;
  return [best.sort((a, b) => Number(b.exact) - Number(a.exact)), more ? "There are more. Keep typing." : ""];
}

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

/** @param {AbortSignal} signal */
async function search(signal) {
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  const text = input.value.trim();
  const reply = text
    ? await ask("search", { text, limit: MOST_ASKED }, signal).catch((error) => ({
        data: undefined,
        error: `cannot search: ${failureWords(error)}`,
      }))
    : undefined;
  if (signal.aborted) return;
  [hits, note] = reply?.data ? hitsIn(reply.data, text) : [[], reply?.error ? sentence(reply.error) : ""];
  active = 0;
  showHits(document.activeElement === input);
}

/** @param {Hit | undefined} hit */
function go(hit) {
  if (!hit) return;
  showHits(false);
  location.hash = hrefOfSubject(currentPlace(), { ...hit.subject, root: undefined });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.key === "Enter") {
    // What was typed last may not have been answered yet.
    found.then(() => go(hits[active]));
  } else if (event.key === "Escape") {
    event.stopPropagation();
    showHits(false);
  } else if ((event.key === "ArrowDown" || event.key === "ArrowUp") && hits.length) {
    event.preventDefault();
    active = (active + (event.key === "ArrowDown" ? 1 : hits.length - 1)) % hits.length;
    showHits(true);
  }
}

export function startSearch() {
  input.addEventListener("input", () => {
    searching.abort();
    searching = new AbortController();
    found = search(searching.signal);
  });
  input.addEventListener("keydown", onKey);
  input.addEventListener("focus", () => showHits(true));
  input.addEventListener("blur", () => showHits(false));
  // Otherwise the box loses the focus, and the list closes before the click.
  byId("search-popup").addEventListener("mousedown", (event) => event.preventDefault());
  byId("search-hits").addEventListener("click", ({ target }) => {
    go(
      hits[
        [...byId("search-hits").children].findIndex((option) => option.contains(/** @type {Node} */ (target)))
      ],
    );
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
