// What the health check found, other than the roots of congestion.

import { byId, html, show } from "./dom.js";
import { hrefOfPort } from "./place.js";
import { SIGNS } from "./summary.js";
import { countOf, withShortNames } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** A root that is critical says here why. @param {Finding} finding */
const hasCard = ({ kind, severity }) => kind.endsWith("congestion_root") && severity !== "critical";

/** @param {Finding} finding @param {Place | undefined} place Where links lead from, if there are any. */
function findingItem({ severity, kind, summary, advice, guid, port }, place) {
  const text = withShortNames(summary);
  return html(
    "li",
    { "data-key": `${kind} ${guid} ${port}` },
    html(
      "span",
      { class: "sign", "data-tone": severity, role: "img", "aria-label": severity },
      SIGNS[severity],
    ),
    html(
      "div",
      {},
      place && guid ? html("a", { href: hrefOfPort(place, { guid, port }) }, text) : text,
      advice && html("p", { class: "quiet" }, withShortNames(advice)),
    ),
  );
}

/** @param {Snapshot} snapshot @param {Place} place */
export function showFindings({ check, local }, place) {
  const others = check.findings.filter((finding) => !hasCard(finding));
  const notes = others.filter((finding) => finding.severity === "note");
  const problems = others.filter((finding) => finding.severity !== "note");
  /** @param {Finding[]} findings */
  const list = (findings) =>
    html(
      "ul",
      { class: "panel findings" },
      findings.map((finding, index) => {
        const advice = finding.advice === findings[index - 1]?.advice ? null : finding.advice;
        return findingItem({ ...finding, advice }, local ? undefined : place);
      }),
    );
  const cut = check.finding_count > check.findings.length;
  show(
    byId("findings"),
    others.length > 0 && [
      html("h2", {}, local ? "Findings" : "Other findings"),
      problems.length > 0 && list(problems),
      notes.length > 0 &&
        html("details", { class: "aside" }, html("summary", {}, countOf(notes.length, "note")), list(notes)),
      cut && html("p", { class: "quiet" }, "Only the first few of each kind are listed."),
    ],
  );
}
