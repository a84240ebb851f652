// The search box. The exporter does the searching, so the page needs no list of hosts.

import { ask, failureWords } from "./api.js";
import { byId, html, show } from "./dom.js";
import { currentPlace, hrefOfSubject } from "./place.js";
import { kindWords, nameOf, sentence } from "./words.js";

/** @typedef {{title: string, about: string, subject: import("./place.js").Place, exact: boolean}} Hit */

const MOST_HITS = 8;
const TYPING_PAUSE_MS = 120;

const input = /** @type {HTMLInputElement} */ (byId("search-text"));
/** @type {Hit[]} */
let hits = [];
let note = "";
let active = 0;
let searching = new AbortController();
let found = Promise.resolve();

/** A host with several adapters also comes as a whole. @param {SearchAnswer} answer @returns {Hit[]} */
function hitsIn({ nodes, jobs }) {
  const nodeHits = nodes.flatMap((node) => {
    const { guid, host, exact } = node;
    const own = { title: nameOf(node), about: `${kindWords(node)} ${guid}`, subject: { node: guid }, exact };
    const adapters = nodes.filter((other) => other.host === host);
    return host && adapters.length > 1 && adapters[0] === node
      ? [{ title: host, about: "host", subject: { host }, exact }, own]
      : [own];
  });
  const jobHits = (jobs ?? []).map(({ id, name, user, exact }) => ({
    title: `Job ${id}`,
    about: [name, user].filter(Boolean).join(" · "),
    subject: { job: id },
    exact,
  }));
  return [...nodeHits, ...jobHits].sort((a, b) => Number(b.exact) - Number(a.exact));
}

/** @param {SearchAnswer} answer */
function noteOn({ nodes, node_count, jobs, job_count }) {
  const more = node_count - nodes.length + (job_count ?? 0) - (jobs?.length ?? 0);
  if (node_count || job_count) return more ? `${more.toLocaleString("en")} more. Keep typing.` : "";
  return jobs ? "Nothing matches." : "No node matches, and jobs are not known.";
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
    ? await ask("search", { text, limit: MOST_HITS }, signal).catch((error) => ({
        data: undefined,
        error: `cannot search: ${failureWords(error)}`,
      }))
    : undefined;
  if (signal.aborted) return;
  hits = reply?.data ? hitsIn(reply.data) : [];
  note = reply?.data ? noteOn(reply.data) : reply?.error ? sentence(reply.error) : "";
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
