// The verdict at the top, and in the tab's title.

import { byId, html, show } from "./dom.js";
import { SIGNS, labelOf, labelOfSeveral } from "./kinds.js";
import { collectorNotices } from "./notices.js";
import { groupsOf, problemsIn } from "./problems.js";
import { MOST_FINDINGS_OF_A_KIND } from "./snapshot.js";
import { checkWords, countOf, duration, listed, plain, sentence } from "./words.js";

/** @import {Group} from "./problems.js" */
/** @import {Snapshot} from "./snapshot.js" */
/** @typedef {{tone: CheckAnswer["status"], title: string, text: string}} Verdict */

const KINDS_IN_HEADLINE = 2;

/**
 * Says where congestion could go unseen, beyond the adapters' waits of unknown length that every fabric has.
 * @param {CongestionAnswer} congestion
 */
const unseenCongestion = ({ unmeasured_port_count: unmeasured, unpolled_port_count: unpolled }) =>
  [
    unmeasured > 0 && `The stall of ${countOf(unmeasured, "switch port")} is unknown.`,
    unpolled > 0 && "Adapters are not polled, so congestion that only they feed is not seen.",
  ]
    .filter(Boolean)
    .join(" ");

/** @param {Snapshot} snapshot */
function linksAge({ check, time }) {
  const age = check.links_age_seconds;
  if (check.file || typeof age !== "number") return "";
  return ` Links as of ${duration(age + Math.max(0, Date.now() - time) / 1000)} ago.`;
}

/**
 * For a report without problems: green only if nothing was left unseen.
 * @param {Snapshot} snapshot
 * @returns {Verdict}
 */
function allClear(snapshot) {
  const { check, congestion } = snapshot;
  const skipped = check.skipped.filter((skip) => !skip.off_by_default).map((skip) => checkWords(skip.check));
  const known = check.findings.filter(({ kind }) => kind === "known_fault").length;
  const checked =
    `Checked: ${listed(check.checked.map(checkWords))}.` +
    (skipped.length ? ` ${check.file ? "Not checked" : "Turned off"}: ${listed(skipped)}.` : "") +
    (known ? ` ${countOf(known, "known fault")} ${known === 1 ? "is" : "are"} accepted.` : "");
  // The diagnosis is asked for after the report, and may have lapsed in between.
  if (congestion && !congestion.data) {
    return { tone: "unknown", title: "Not everything can be checked", text: sentence(congestion.error) };
  }
  const unmeasured = congestion?.data.unmeasured_port_count ?? 0;
  if (unmeasured > 0) {
    return { tone: "unknown", title: stallUnknown(unmeasured), text: `Nothing else is wrong. ${checked}` };
  }
  const unseen = congestion ? unseenCongestion(congestion.data) : "";
  if (skipped.length > 0 || unseen || collectorNotices(snapshot).length > 0) {
    return {
      tone: "unknown",
      title: "Nothing wrong in what is checked",
      text: `${checked} ${unseen}`.trim(),
    };
  }
  const adapters = congestion?.data.unmeasured_adapter_port_count ?? 0;
  if (adapters === 0) return { tone: "ok", title: "No problems", text: checked };
  return {
    tone: "ok",
    title: "No problems seen",
    text: `${checked} Congestion is judged at the switches, as the waits of ${countOf(adapters, "adapter port")} cannot be timed.`,
  };
}

/** @param {number} ports */
const stallUnknown = (ports) => `Stall unknown on ${countOf(ports, "switch port")}`;

/** @param {Group} group @param {Snapshot} snapshot */
function headlineOf({ kind, problems }, { check, congestion }) {
  if (kind === "congestion_root") {
    const roots = congestion?.data?.actionable_root_count;
    return roots
      ? `Congestion starts at ${countOf(roots, "port")}`
      : `Some congestion at ${countOf(problems.length, "port")}`;
  }
  if (problems.length > 1) {
    const cut = problems.length === MOST_FINDINGS_OF_A_KIND && check.finding_count > check.findings.length;
    return labelOfSeveral(kind, problems.length) + (cut ? " or more" : "");
  }
  const [{ near }] = problems;
  return labelOf(kind) + (near ? `: ${near}` : "");
}

/** @param {Snapshot} snapshot @returns {Verdict} */
function verdictOn(snapshot) {
  const { check, congestion } = snapshot;
  const { topology, perf } = check.collectors;
  const text = plain(check.summary);
  const groups = groupsOf(problemsIn(snapshot));
  const grave = groups.filter(({ severity }) => severity === "critical" || severity === "warning");
  if (grave.length > 0 || check.status === "critical" || check.status === "warning") {
    // Old findings must not hide that new ones cannot be made.
    const blind =
      !check.file &&
      [topology, perf].some((source) => source?.state === "failing" || source?.state === "stale");
    const headlines = new Set(grave.map((group) => headlineOf(group, snapshot)));
    const titles = [...(blind ? ["The fabric cannot be read"] : []), ...headlines].slice(
      0,
      KINDS_IN_HEADLINE,
    );
    const tone = check.status === "critical" ? "critical" : "warning";
    return { tone, title: titles.join(" · ") || "Needs attention", text };
  }
  if (topology?.state === "pending" || (topology?.state === "ok" && perf?.state === "pending")) {
    return {
      tone: "unknown",
      title: "Starting",
      text: "The first walk and sweep of the fabric are under way.",
    };
  }
  if (check.status === "ok") return allClear(snapshot);
  const unmeasured = congestion?.data?.unmeasured_port_count ?? 0;
  // The text is the first blind spot's, and the title must be about the same.
  const title =
    unmeasured > 0 && check.findings[0]?.check === "congestion" && check.findings[0].kind !== "no_data"
      ? stallUnknown(unmeasured)
      : "Not everything can be checked";
  return { tone: "unknown", title, text };
}

/**
 * @param {Snapshot | undefined} snapshot
 * @param {string} trouble Why the snapshot is not current, if it is not.
 */
export function showSummary(snapshot, trouble) {
  const file = snapshot?.check.file;
  const remains =
    snapshot && !file ? ` What is shown is from ${new Date(snapshot.time).toLocaleTimeString()}.` : "";
  /** @type {Verdict} */
  const { tone, title, text } =
    snapshot && !trouble
      ? verdictOn(snapshot)
      : { tone: "unknown", title: trouble ? "No current data" : "Loading", text: trouble + remains };
  const age = snapshot && !trouble ? linksAge(snapshot) : "";
  const name = snapshot?.check.fabric_name;
  document.title = [file?.summary, title, name, "ibscope"].filter(Boolean).join(" · ");
  byId("fabric-name").hidden = !name;
  show(byId("fabric-name"), name ?? "");
  show(
    byId("summary"),
    html("span", { class: "sign", "data-tone": tone, "aria-hidden": true }, SIGNS[tone]),
    html("div", {}, html("h2", { "aria-live": "polite" }, title), html("p", {}, text + age)),
  );
}
