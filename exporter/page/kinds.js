// Short names for the kinds of findings, and the causes of roots.

import { capitalised, countOf, spaced } from "./words.js";

/** Where the kind's own words would not do. @type {Record<string, string | undefined>} */
const LABELS = {
  no_master: "No subnet manager",
  several_masters: "Several master subnet managers",
  manager_down: "Subnet manager down",
  peer_silent: "Far end silent",
  errors_rising: "Link with errors",
  link_worsening: "Link getting worse",
  no_data: "Cannot check",
  congestion_root: "Congestion",
  suspected_congestion_root: "Suspected congestion",
  receiver_link_full: "Receiver's link is full",
  oversubscribed: "Oversubscribed link",
  degraded_link: "Degraded link is full",
  unknown: "Congestion, cause unknown",
};

/** Something has stopped working, which goes before congestion of the same severity. */
const OUTAGES = [
  "no_master",
  "several_masters",
  "switch_unreachable",
  "manager_down",
  "node_unreachable",
  "link_down",
  "link_not_active",
];

/** The order of kinds of one severity. Any others follow. */
export const GRAVEST_FIRST = [
  ...OUTAGES,
  "congestion_root",
  "errors_rising",
  "bit_errors_high",
  "link_degraded",
  "uplinks_lost",
];

/** @param {string} kind Or a root's cause. */
export const labelOf = (kind) => LABELS[kind] ?? capitalised(spaced(kind));

/** @param {string} kind @param {number} count Above 1. */
export function labelOfSeveral(kind, count) {
  const [, noun, rest] =
    /^(Link|Switch|Node|Subnet manager|Fan|Device|Module|Plane)( .*)/.exec(labelOf(kind)) ?? [];
  return noun ? countOf(count, noun.toLowerCase()) + rest : `${labelOf(kind)} in ${countOf(count, "place")}`;
}

/** @param {Finding} finding */
export const isRoot = ({ kind }) => kind.endsWith("congestion_root");

/** A warning or worse, other than congestion. @param {Finding} finding */
export const isFault = (finding) => ["warning", "critical"].includes(finding.severity) && !isRoot(finding);

export const SIGNS = { ok: "✓", warning: "!", critical: "✕", unknown: "?", note: "i" };
