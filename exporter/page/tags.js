// What is wrong with a link, in a few words for each thing.

import { html } from "./dom.js";
import { isFault, isRoot, labelOf } from "./kinds.js";
import { accepts, knownWords } from "./known.js";
import { portKey } from "./place.js";
import { endKeysOf } from "./problems.js";
import { magnitude, spaced } from "./words.js";

/** @typedef {{text: string, tone: string}} Tag */

/** What the port's own fields say already. */
const TOLD_BY_PORTS = ["link_down", "link_not_active", "link_degraded"];

/** @param {Finding[]} findings @returns {Map<string, Finding[]>} By the key of each end. */
export function findingsByPort(findings) {
  const byPort = new Map();
  for (const finding of findings) {
    for (const key of finding.port ? endKeysOf(finding) : [])
      byPort.set(key, [...(byPort.get(key) ?? []), finding]);
  }
  return byPort;
}

/** @param {Partial<Port>} port @param {string} fault @param {string} tone */
const toneOf = (port, fault, tone) => (accepts(port, fault) ? "note" : tone);

/** @param {Partial<Port>} port @param {string} prefix @param {string} errorTone @returns {Tag[]} */
function tagsOfEnd(port, prefix, errorTone) {
  const role = port.congestion ?? "none";
  /** @type {([string, string] | false | undefined)[]} */
  const tags = [
    role === "root" && ["◆ root", "root"],
    role === "victim" && ["victim", "victim"],
    port.held_up === true && role !== "victim" && ["held up", "victim"],
    port.wait_outlier === true && [`${magnitude(port.wait_times_peers ?? 0)}× its peers`, "warning"],
    role === "suspected_root" && [spaced(role), "note"],
    // Nearly every busy adapter waits a little, and its ticks say more than this tag would.
    role === "suspected_victim" && port.wait_ticks_per_second === null && [spaced(role), "note"],
    port.tick_rule_wrong && ["stall overstated", "note"],
  ];
  for (const [name, rise] of Object.entries(port.rising_errors ?? {}))
    tags.push([`${name} +${rise}`, errorTone]);
  for (const name of port.stuck_counters ?? [])
    tags.push([`${name} stuck`, toneOf(port, "errors", "warning")]);
  return tags.flatMap((tag) => (tag ? [{ text: prefix + tag[0], tone: tag[1] }] : []));
}

/**
 * The worst first.
 * @param {Port} port
 * @param {Partial<Port> | undefined} far
 * @param {Map<string, Finding[]>} byPort
 * @returns {Tag[]}
 */
export function tagsOf(port, far, byPort) {
  const findings = (byPort.get(portKey(port)) ?? []).filter(
    (finding) => isFault(finding) && !isRoot(finding),
  );
  // The check tells harmless rises, such as those of a reboot, from the others.
  const faulty = findings.some(({ faults }) => faults.includes("errors"));
  const errorTone = faulty ? "warning" : "note";
  const rising = [port, far].some((end) => Object.keys(end?.rising_errors ?? {}).length > 0);
  const untold = findings.filter(
    ({ kind }) => !TOLD_BY_PORTS.includes(kind) && !(kind === "errors_rising" && rising),
  );
  /** @type {(Tag | false)[]} */
  const tags = [
    port.up === false && { text: port.speed ? "not active" : "down", tone: toneOf(port, "down", "critical") },
    port.rail_down === true && { text: "broken rail", tone: toneOf(port, "down", "critical") },
    ...untold.map(({ kind, severity }) => ({
      text: labelOf(kind).replace(/^[A-Z](?=[a-z]+\b)/, (first) => first.toLowerCase()),
      tone: severity,
    })),
    faulty && !rising && untold.length === 0 && { text: "errors", tone: "warning" },
    Boolean(port.degraded?.length) && {
      text: `degraded: ${port.degraded?.map(spaced).join(", ")}`,
      tone: toneOf(port, "degraded", "warning"),
    },
    ...tagsOfEnd(port, "", errorTone),
    ...(far ? tagsOfEnd(far, "peer: ", errorTone) : []),
    ...(port.known_faults ?? []).map((known) => ({ text: knownWords(known), tone: "note" })),
  ];
  return tags.filter((tag) => tag !== false);
}

/** @param {(Tag | false)[]} tags */
export function tagList(tags) {
  const shown = tags.flatMap((tag) =>
    tag ? html("span", { class: "tag", "data-tone": tag.tone }, tag.text) : [],
  );
  return shown.length > 0 && html("span", { class: "tags" }, shown);
}
