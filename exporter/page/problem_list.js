// The list of problems. Only the first few of each kind are shown, so that no kind buries another.

import { byId, html, remark, show } from "./dom.js";
import { steadyOrder } from "./order.js";
import { twoEnds } from "./parts.js";
import { hrefOfOnly } from "./place.js";
import { groupsOf, isChosen, problemsIn } from "./problems.js";
import { keepFocus } from "./roving.js";
import { holdStill } from "./scrolling.js";
import { countOf, sentence } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Group, Problem} from "./problems.js" */
/** @import {Snapshot} from "./snapshot.js" */

const SHOWN_OF_A_KIND = { roots: 6, others: 3 };

/** What a group of notes is called, by its kind. @type {Record<string, string | undefined>} */
const FOLDED = { suspected_congestion_root: "suspected root", known_fault: "known fault", note: "note" };

const inOrder = steadyOrder();
/** Whether the reader has opened or closed a group, by its key. @type {Map<string, boolean>} */
const opened = new Map();
/** @type {Problem | undefined} */
let lastChosen;

/** @param {Problem} problem @param {Place} place */
function row(problem, place) {
  const { key, severity, sign, title, where, figure, subject } = problem;
  return html(
    "li",
    { "data-key": key },
    html(
      "a",
      {
        class: "problem",
        href: hrefOfOnly(place, subject),
        "aria-current": isChosen(problem, place) && "true",
      },
      html(
        "span",
        {
          class: "sign",
          "data-tone": sign === "◆" && severity === "warning" ? "root" : severity,
          role: "img",
          "aria-label": severity,
        },
        sign,
      ),
      html("strong", {}, title),
      figure && html("span", { class: "figure" }, figure),
      html("span", { class: "where" }, twoEnds(where)),
    ),
  );
}

/** @param {Group} group @param {Place} place */
function groupList({ key, kind, severity, problems }, place) {
  const noun = severity === "note" ? FOLDED[kind] : undefined;
  const most = kind === "congestion_root" ? SHOWN_OF_A_KIND.roots : SHOWN_OF_A_KIND.others;
  // One more row takes little more room than the button would.
  const few = noun ? 0 : problems.length > most + 1 ? most : problems.length;
  if (problems.findIndex((problem) => isChosen(problem, place)) >= few && !opened.has(key))
    opened.set(key, true);
  const open = opened.get(key) ?? false;
  const words = noun
    ? countOf(problems.length, noun)
    : open
      ? "Fewer"
      : `${(problems.length - few).toLocaleString("en")} more`;
  const button =
    few < problems.length &&
    html(
      "li",
      { "data-key": "more" },
      html("button", { "data-group": key, "aria-expanded": String(open) }, words),
    );
  const rows = (open ? problems : problems.slice(0, few)).map((problem) => row(problem, place));
  return html("ul", { "data-key": key }, noun ? [button, ...rows] : [...rows, button]);
}

/** @param {Snapshot} snapshot */
function remarks({ check, congestion }) {
  const unlisted = check.finding_count - check.findings.length;
  return [
    !congestion && remark("The congestion collector is off, so roots are not looked for."),
    congestion?.error && remark(`Roots are unknown. ${sentence(congestion.error)}`),
    unlisted > 0 && remark(`${countOf(unlisted, "more finding")} of these kinds are not listed.`),
  ];
}

/** @param {Snapshot} snapshot @param {Place} place */
export function showProblems(snapshot, place) {
  const problems = problemsIn(snapshot);
  const faults = problems.filter(({ severity }) => severity !== "note").length;
  const chosen = problems.find((problem) => isChosen(problem, place));
  // The chosen row outlasts its problem, so that the reader keeps the place.
  const ended = !chosen && lastChosen && isChosen(lastChosen, place) ? lastChosen : undefined;
  lastChosen = chosen ?? ended;
  // It may as well have gone out of sight, or become part of a worse one.
  if (ended) problems.push({ ...ended, figure: "not seen now" });

  const pane = byId("problem-list");
  const groups = groupsOf(
    inOrder(problems, "problems", Boolean(lastChosen) || pane.matches(":hover, :focus-within")),
  );
  show(byId("problem-count"), faults > 0 && faults.toLocaleString("en"));
  holdStill(pane, () =>
    keepFocus(pane, () =>
      show(
        pane,
        faults === 0 && snapshot.check.status === "ok" && remark("Nothing is found that calls for action."),
        groups.map((group) => groupList(group, place)),
        remarks(snapshot),
      ),
    ),
  );
}

/** Lets the next drawing open the group of whatever is chosen then. */
export function forgetClosedGroups() {
  for (const [key, open] of opened) if (!open) opened.delete(key);
}

/** @param {() => void} redraw */
export function startProblems(redraw) {
  byId("problem-list").addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    opened.set(target.dataset.group ?? "", target.ariaExpanded !== "true");
    // The rows open where the button was, and must not be scrolled away to keep the button still.
    const pane = byId("problem-list");
    const [top, next] = [pane.scrollTop, target.parentElement?.previousElementSibling];
    redraw();
    if (target.ariaExpanded !== "true") return;
    pane.scrollTop = top;
    next?.nextElementSibling?.querySelector("a")?.focus({ preventScroll: true });
  });
}
