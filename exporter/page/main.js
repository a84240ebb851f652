// Keeps the page in step with the exporter and with the address.

import { failureWords } from "./api.js";
import { revealDetails, showDetails } from "./details.js";
import { byId } from "./dom.js";
import { showFindings } from "./findings.js";
import { showMap } from "./map.js";
import { currentPlace, hrefOfSubject, hrefWith, subjectOf } from "./place.js";
import { showRoots } from "./roots.js";
import { focusMap, startRoving, updateTip } from "./roving.js";
import { startSearch } from "./search.js";
import { seenFrom, takeSnapshot } from "./snapshot.js";
import { showFreshness, showSummary } from "./summary.js";

const REFRESH_SECONDS = { least: 1, usual: 2, most: 10 };
// After a tab was hidden or the computer slept, the old picture must not pass for the present.
const OUTDATED_MS = 20_000;

/** @type {import("./snapshot.js").Snapshot | undefined} */
let snapshot;
let place = currentPlace();
let failure = "";
let detailsAwaited = Boolean(subjectOf(place));
let round = new AbortController();
let timer = 0;

function trouble() {
  if (failure) return `The exporter cannot be reached: ${failure}. The page keeps trying.`;
  return snapshot && Date.now() - snapshot.time > OUTDATED_MS ? "Waiting for the exporter." : "";
}

function showState() {
  document.body.toggleAttribute("data-outdated", Boolean(trouble()));
  showSummary(snapshot, trouble());
  showFreshness(snapshot, trouble());
}

function showAll() {
  showState();
  if (!snapshot) return;
  const seen = seenFrom(snapshot, place);
  document.body.toggleAttribute("data-local", seen.local);
  byId("search").hidden = seen.local;
  showRoots(seen, place);
  showFindings(seen, place);
  showDetails(seen, place);
  showMap(seen, place);
  updateTip();
  if (detailsAwaited && seen.ports) {
    detailsAwaited = false;
    revealDetails();
  }
}

/** Ends the round of requests that is under way, so that rounds never overlap. */
async function refresh() {
  clearTimeout(timer);
  round.abort();
  if (document.hidden) return;
  const { signal } = (round = new AbortController());
  try {
    snapshot = await takeSnapshot(place, snapshot, signal);
    failure = "";
  } catch (error) {
    if (signal.aborted) return;
    failure = failureWords(error);
  }
  if (signal.aborted) return;
  const sweep = snapshot?.topology?.data?.interval_seconds ?? REFRESH_SECONDS.usual;
  timer = setTimeout(refresh, 1000 * Math.min(Math.max(sweep, REFRESH_SECONDS.least), REFRESH_SECONDS.most));
  showAll();
}

addEventListener("hashchange", () => {
  const before = place;
  place = currentPlace();
  const moved = subjectOf(place) !== subjectOf(before);
  const closing = !subjectOf(place) && byId("details").contains(document.activeElement);
  detailsAwaited = Boolean(subjectOf(place)) && (detailsAwaited || moved || place.port !== before.port);
  showAll();
  if (closing) focusMap();
  if (place.root && place.root !== before.root && !moved) byId("map").scrollIntoView({ block: "nearest" });
  if (moved || place.root !== before.root) refresh();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !(subjectOf(place) || place.root)) return;
  location.hash = subjectOf(place) ? hrefOfSubject(place, {}) : hrefWith(place, { root: undefined });
});

document.addEventListener("visibilitychange", () => {
  showState();
  refresh();
});

new ResizeObserver(() =>
  requestAnimationFrame(() => snapshot && showMap(seenFrom(snapshot, place), place)),
).observe(byId("map-canvas"));
setInterval(() => document.hidden || showState(), 1000);
startRoving();
startSearch();
showAll();
refresh();
