// Keeps the page in step with the exporter and with the address.

import { failureWords } from "./api.js";
import { focusDetails, showDetails, startDetails } from "./details.js";
import { byId } from "./dom.js";
import { revealTiles, showMap } from "./map.js";
import { showFreshness, showNotices } from "./notices.js";
import { currentPlace, go, hrefOfClosing, subjectOf, viewAt } from "./place.js";
import { forgetClosedGroups, showProblems, startProblems } from "./problem_list.js";
import { startRoving, tabStopOf } from "./roving.js";
import { scrollTo } from "./scrolling.js";
import { startSearch } from "./search.js";
import { seenFrom, takeSnapshot } from "./snapshot.js";
import { showSummary } from "./summary.js";
import { startTip, updateTip } from "./tip.js";

const REFRESH_SECONDS = { least: 1, usual: 2, most: 10 };
// After a tab was hidden or the computer slept, the old picture must not pass for the present.
const OUTDATED_MS = 20_000;

/** @type {import("./snapshot.js").Snapshot | undefined} */
let snapshot;
let place = currentPlace();
let failure = "";
/** What was chosen last has not been brought into view yet. */
let unrevealed = viewAt(place) !== "fabric";
/** The pane where it was chosen, to which the focus goes back. */
let origin = byId("problem-list");
let round = new AbortController();
let timer = 0;

function trouble() {
  if (failure) return `The exporter cannot be reached: ${failure}. The page keeps trying.`;
  return snapshot && Date.now() - snapshot.time > OUTDATED_MS ? "Waiting for the exporter." : "";
}

function showState() {
  document.body.toggleAttribute("data-outdated", Boolean(trouble()));
  showSummary(snapshot, trouble());
  showNotices(snapshot, trouble());
  showFreshness(snapshot, trouble());
}

function reveal() {
  unrevealed = false;
  const list = byId("problem-list");
  scrollTo(list, list.querySelector("[aria-current]"));
  revealTiles();
  // On a phone the page itself scrolls, and the reader of the list must keep it in sight.
  (list.contains(document.activeElement) ? document.activeElement : byId("map"))?.scrollIntoView({
    block: "nearest",
  });
}

function showAll() {
  showState();
  const seen = snapshot && seenFrom(snapshot, place);
  document.body.toggleAttribute("data-local", Boolean(seen?.local));
  byId("search").hidden = !seen || seen.local;
  showDetails(seen, place, trouble());
  if (!seen || seen.local) return;
  showProblems(seen, place);
  showMap(seen, place);
  updateTip();
  if (unrevealed && seen.details) reveal();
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
  const recoloured = place.colour !== before.colour && subjectOf(place) === subjectOf(before);
  const closed = viewAt(place) === "fabric";
  const from = [byId("problem-list"), byId("tiles")].find((pane) => pane.contains(document.activeElement));
  const inDetails = byId("details").contains(document.activeElement);
  origin = from ?? (inDetails ? origin : byId("tiles"));
  unrevealed ||= !recoloured && !closed;
  if (!recoloured) forgetClosedGroups();
  showAll();
  // From the list, the reader goes on to the next row more often than into the details.
  if (closed && inDetails) (tabStopOf(origin) ?? tabStopOf(byId("tiles")))?.focus({ preventScroll: true });
  else if (!closed && !recoloured && from !== byId("problem-list")) focusDetails();
  if (!recoloured) refresh();
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && viewAt(place) !== "fabric") go(hrefOfClosing(place));
});

document.addEventListener("visibilitychange", () => {
  showState();
  refresh();
});

new ResizeObserver(() =>
  requestAnimationFrame(() => snapshot && showMap(seenFrom(snapshot, place), place)),
).observe(byId("map-window"));
setInterval(() => document.hidden || showState(), 1000);
startRoving();
startProblems(showAll);
startDetails();
startTip();
startSearch();
showAll();
refresh();
