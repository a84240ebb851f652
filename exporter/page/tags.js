// What is wrong with a link, in a few words for each thing.

import { html } from "./dom.js";
import { groupBy } from "./groups.js";
import { isFault, labelOf } from "./kinds.js";
import { accepts, knownWords } from "./known.js";
import { portKey } from "./place.js";
import { endKeysOf } from "./problems.js";
import { magnitude, spaced } from "./words.js";

/** @typedef {{text: string, tone: string, about?: string}} Tag `about` is "waits" or "rise", if it is about those. */

/** What the port's own fields say already. */
const TOLD_BY_PORTS = ["link_down", "link_not_active", "link_degraded"];

/** @param {Finding[]} findings @returns {Map<string, Finding[]>} By the key of each end. */
export const findingsByPort = (findings) =>
  groupBy(findings, (finding) => (finding.port ? endKeysOf(finding) : []));

/** @param {Partial<Port>} port @param {string} fault @param {string} tone */
const toneOf = (port, fault, tone) => (accepts(port, fault) ? "note" : tone);

/** @param {Partial<Port>} port @returns {Tag[]} */
function tagsOfWaits(port) {
  const role = port.congestion ?? "none";
  /** @type {(Tag | false | undefined)[]} */
  const tags = [
    role === "root" && { text: "◆ root", tone: "root" },
    role === "victim" && { text: "victim", tone: "victim" },
    port.held_up === true && role !== "victim" && { text: "held up", tone: "victim" },
    port.wait_outlier === true && {
      text: `${magnitude(port.wait_times_peers ?? 0)}× its peers`,
      tone: "warning",
    },
    role === "suspected_root" && { text: spaced(role), tone: "note" },
    // Nearly every busy adapter waits a little, and its ticks say more than this tag would.
    role === "suspected_victim" &&
      port.wait_ticks_per_second === null && { text: spaced(role), tone: "note" },
    port.tick_rule_wrong && { text: "stall overstated", tone: "note" },
  ];
  return tags.flatMap((tag) => (tag ? { ...tag, about: "waits" } : []));
}

/** @param {Partial<Port>} port @param {string} prefix @param {string} errorTone @returns {Tag[]} */
function tagsOfEnd(port, prefix, errorTone) {
  /** @type {Tag[]} */
  const tags = [
    ...(port.link === "up" && port.reachable === false
      ? [{ text: "does not answer", tone: toneOf(port, "down", "critical") }]
      : []),
    ...tagsOfWaits(port),
    ...Object.entries(port.rising_errors ?? {}).map(([name, rise]) => ({
      text: `${name} +${rise}`,
      tone: errorTone,
      about: "rise",
    })),
    ...(port.stuck_counters ?? []).map((name) => ({
      text: `${name} stuck`,
      tone: toneOf(port, "errors", "warning"),
    })),
  ];
  return tags.map((tag) => ({ ...tag, text: prefix + tag.text }));
}

/** Empty for a link that works, as far as is known. @param {Port} port */
function stateOf({ link, up, speed }) {
  if (link === "unseen") return "unreachable";
  if (link === "down") return "down";
  return up === false ? (speed ? "not active" : "down") : "";
}

/**
 * The worst first.
 * @param {Port} port
 * @param {Partial<Port> | undefined} far
 * @param {Map<string, Finding[]>} byPort
 * @returns {Tag[]}
 */
export function tagsOf(port, far, byPort) {
  const findings = (byPort.get(portKey(port)) ?? []).filter(isFault);
  // The check tells harmless rises, such as those of a reboot, from the others.
  const faulty = findings.some(({ faults }) => faults.includes("errors"));
  const state = stateOf(port);
  const errorTone = faulty ? "warning" : "note";
  const rising = [port, far].some((end) => Object.keys(end?.rising_errors ?? {}).length > 0);
  const untold = findings.filter(
    ({ kind }) => !TOLD_BY_PORTS.includes(kind) && !(kind === "errors_rising" && rising),
  );
  /** @type {(Tag | false)[]} */
  const tags = [
    state !== "" && { text: state, tone: toneOf(port, "down", "critical") },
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
