// The detail pane: whatever is chosen, or else the recent changes.

import { byId, html, joined, remark, show } from "./dom.js";
import { fabricView } from "./events.js";
import { jobView } from "./job_view.js";
import { labelOf } from "./kinds.js";
import { linkView } from "./link_view.js";
import { hostView, localView, nodeView } from "./node_view.js";
import { findingList, twoEnds } from "./parts.js";
import { pathView } from "./path_view.js";
import { currentPlace, go, hrefOfClosing, hrefOfOnly, subjectOf, viewAt } from "./place.js";
import { problemsIn } from "./problems.js";
import { rootView } from "./root_view.js";
import { keepFocus } from "./roving.js";
import { holdStill } from "./scrolling.js";

/** @import {Content} from "./parts.js" */
/** @import {Place, View} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** @param {Snapshot} snapshot @param {Place} place @returns {Content} */
function findingView(snapshot, place) {
  const finding = problemsIn(snapshot).find(({ key }) => key === place.finding)?.finding;
  return finding
    ? { title: labelOf(finding.kind), body: [findingList([finding])] }
    : { title: "Finding", body: [remark("The check no longer reports this.")] };
}

/** @type {Record<View, (snapshot: Snapshot, place: Place) => Content>} */
const VIEWS = {
  link: linkView,
  node: nodeView,
  host: hostView,
  job: jobView,
  path: pathView,
  finding: findingView,
  root: rootView,
  fabric: fabricView,
};

/** How far each subject was scrolled, for when the reader comes back to it. @type {Map<string, number>} */
const scrolled = new Map();
let drawn = "";

/** @param {Place} place */
function closeLink(place) {
  const toRoot = place.root && viewAt(place) !== "root";
  const attributes = {
    class: "close",
    href: hrefOfClosing(place),
    "aria-label": toRoot ? "Back to the root" : "Close",
  };
  return viewAt(place) !== "fabric" && html("a", attributes, toRoot ? "← Root" : "✕");
}

/**
 * @param {Snapshot | undefined} snapshot
 * @param {Place} place
 * @param {string} trouble Why no answer comes, if none does.
 */
export function showDetails(snapshot, place, trouble) {
  const view = snapshot?.local ? localView : VIEWS[viewAt(place)];
  const { title, facts = [], body = [] } = snapshot ? view(snapshot, place) : { title: "Details" };
  const pane = byId("details-body");
  const subject = snapshot?.details ? subjectOf(place) : "";
  if (subject !== drawn) scrolled.set(drawn, pane.scrollTop);
  byId("details").dataset.view = snapshot?.local ? "local" : viewAt(place);
  show(
    byId("details-head"),
    html("h2", { tabindex: -1 }, twoEnds(title)),
    !snapshot?.local && closeLink(place),
    html("p", { class: "quiet" }, joined(facts)),
  );
  const draw = () =>
    keepFocus(pane, () =>
      show(
        pane,
        html("div", { "data-key": subject }, ...(snapshot?.details ? body : [remark(trouble || "Loading.")])),
      ),
    );
  if (subject === drawn) return holdStill(pane, draw);
  draw();
  pane.scrollTop = scrolled.get(subject) ?? 0;
  drawn = subject;
}

export function focusDetails() {
  byId("details-head").querySelector("h2")?.focus({ preventScroll: true });
}

export function startDetails() {
  byId("details").addEventListener("submit", (event) => {
    event.preventDefault();
    const fields = new FormData(/** @type {HTMLFormElement} */ (event.target));
    go(hrefOfOnly(currentPlace(), { from: String(fields.get("from")), to: String(fields.get("to")).trim() }));
  });
}
