// Makes one list of the findings and the roots of congestion, in groups of one kind, the worst group first.

import { GRAVEST_FIRST, SIGNS, isRoot, labelOf } from "./kinds.js";
import { portKey, subjectAt, viewAt } from "./place.js";
import { linkWords, percent, plain, portWords } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

/**
 * @typedef {object} Problem
 * @property {string} key
 * @property {string} kind
 * @property {Finding["severity"]} severity
 * @property {string} sign
 * @property {string} title
 * @property {string} where Or, if it is about no one place, all that is said of it.
 * @property {string} [near] The node or the port alone, without the far end.
 * @property {string} [figure]
 * @property {Place} subject
 * @property {number} rank
 * @property {number} [weight]
 * @property {Finding} [finding]
 */

/** @typedef {{key: string, kind: string, severity: Finding["severity"], problems: Problem[]}} Group */

const SEVERITIES = ["critical", "warning", "unknown", "note"];
const NOTES = ["congestion_root", "suspected_congestion_root", "known_fault"];

/** @param {Finding} finding */
export const endKeysOf = (finding) => [
  portKey(finding),
  portKey({ guid: finding.peer_guid, port: finding.peer_port }),
];

/** @param {Finding} finding @param {number} like How many of its kind and check came before that are about no node. */
function problemOfFinding(finding, like) {
  const { kind, severity, guid, port, display_name, peer_display_name } = finding;
  // Either end may come to report a link.
  const key = guid
    ? `${kind} ${endKeysOf(finding).sort()}`
    : `${kind}.${finding.check}${like ? `.${like}` : ""}`;
  const peer = peer_display_name ? { display_name: peer_display_name } : null;
  const placed = display_name && kind !== "known_fault";
  /** @type {Problem} */
  const problem = {
    key,
    kind,
    severity,
    sign: kind === "known_fault" ? "–" : SIGNS[severity],
    title: labelOf(kind),
    where: placed ? linkWords({ display_name, port }, peer) : plain(finding.summary),
    near: placed ? portWords({ display_name, port }) : undefined,
    subject: guid ? subjectAt({ guid, port }) : { finding: key },
    rank: 1,
    finding,
  };
  if (kind === "host_adapters_missing" && finding.host)
    return { ...problem, where: finding.host, near: finding.host, subject: { host: finding.host } };
  return isRoot(finding)
    ? { ...problem, key: portKey(finding), subject: { root: portKey(finding) } }
    : problem;
}

/** @param {Root} root */
function figureOf({ evidence: { stall_ratio: stall, utilisation_ratio: busy }, cause }) {
  // A full link hardly waits: it is those behind it that do.
  const waits = ["slow_receiver", "credit_loop", "unknown"].includes(cause);
  if (waits) return stall === null ? undefined : `${percent(stall)} stalled`;
  return busy === null ? undefined : `${percent(busy)} busy`;
}

/** @param {Root} root @param {Finding | undefined} finding @returns {Problem} */
const problemOfRoot = (root, finding) => ({
  key: portKey(root),
  kind: root.suspected ? "suspected_congestion_root" : "congestion_root",
  severity: finding?.severity ?? (root.actionable ? "warning" : "note"),
  sign: root.suspected ? "◇" : "◆",
  title: labelOf(root.cause),
  where: linkWords(root, root.peer),
  figure: root.harm === "own_traffic" && !root.suspected ? "own traffic" : figureOf(root),
  subject: { root: portKey(root) },
  rank: root.actionable ? 0 : 1,
  weight: root.lost_bytes_per_second ?? 0,
  finding,
});

/** @param {Snapshot} snapshot */
export function problemsIn({ check, congestion }) {
  const roots = congestion?.data?.roots ?? [];
  const listed = new Set(roots.map(portKey));
  const allListed = roots.length === congestion?.data?.root_count;
  const ofRoots = new Map(check.findings.filter(isRoot).map((finding) => [portKey(finding), finding]));
  /** @type {Map<string, number>} */
  const unplaced = new Map();
  const others = check.findings.flatMap((finding) => {
    if (isRoot(finding) && (allListed || listed.has(portKey(finding)))) return [];
    const likeness = `${finding.kind} ${finding.check}`;
    const like = unplaced.get(likeness) ?? 0;
    unplaced.set(likeness, like + (finding.guid ? 0 : 1));
    return problemOfFinding(finding, like);
  });
  return [...roots.map((root) => problemOfRoot(root, ofRoots.get(portKey(root)))), ...others];
}

/** @param {Group} group */
function rankOf({ severity, kind }) {
  const first = severity === "note" ? NOTES : GRAVEST_FIRST;
  return 100 * SEVERITIES.indexOf(severity) + (first.includes(kind) ? first.indexOf(kind) : first.length);
}

/** @param {Problem[]} problems @returns {Group[]} */
export function groupsOf(problems) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const problem of problems) {
    const { severity } = problem;
    const kind = severity === "note" && !NOTES.includes(problem.kind) ? "note" : problem.kind;
    const key = `${severity} ${kind}`;
    if (!groups.has(key)) groups.set(key, { key, kind, severity, problems: [] });
    groups.get(key)?.problems.push(problem);
  }
  return [...groups.values()].sort((a, b) => rankOf(a) - rankOf(b) || a.kind.localeCompare(b.kind));
}

/** @param {Problem} problem @param {Place} place */
export function isChosen({ key, subject, finding }, place) {
  if (place.root || subject.root) return subject.root === place.root;
  if (viewAt(place) === "link")
    return Boolean(finding && endKeysOf(finding).includes(`${place.node}:${place.port}`));
  if (subject.host) return subject.host === place.host;
  return subject.finding ? place.finding === key : !subject.port && subject.node === place.node;
}
