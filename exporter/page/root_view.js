// A root of congestion: its cause, what to do, and who suffers.

import { html, remark } from "./dom.js";
import { isFault, isRoot, labelOf } from "./kinds.js";
import { firstFew, hopLinks, hostLink, jobLink, jobLinks, nodeLink } from "./links.js";
import { steadyOrder } from "./order.js";
import { figures, findingList, section } from "./parts.js";
import { portKey } from "./place.js";
import { ROVING } from "./roving.js";
import { findingsByPort, tagList } from "./tags.js";
import { byteRate, compareNames, countOf, firstSentence, percent, plain, sentence } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

const MOST = { hosts: 40, jobs: 12, victims: 12, destinations: 12 };

const victimsInOrder = steadyOrder();
const jobsInOrder = steadyOrder();

/** @param {Root} root */
function rootFigures({ evidence, lost_bytes_per_second: lost, victim_count, suspected_victim_count }) {
  const { stall_ratio: stall, utilisation_ratio: busy, utilisation_in_bursts_ratio: bursts } = evidence;
  const stalled = victim_count - suspected_victim_count;
  return figures([
    stall !== null && ["stalled", percent(stall)],
    busy !== null && ["busy", percent(busy)],
    bursts !== null && ["in bursts", percent(bursts)],
    stalled > 0 && ["held up", countOf(stalled, "port")],
    lost !== null && ["lost", byteRate(lost)],
  ]);
}

/** @param {Root} root */
const rootTags = ({ suspected, pattern, harm, fading, evidence }) =>
  tagList([
    { text: suspected ? "suspected" : pattern, tone: "note" },
    !suspected && harm === "own_traffic" && { text: "own traffic", tone: "note" },
    !suspected && harm === "other_jobs" && { text: "hurts other jobs", tone: "warning" },
    evidence.tick_rule_wrong && { text: "stall overstated", tone: "note" },
    fading && { text: "fading", tone: "note" },
  ]);

/** @param {{key: string, name: Child | Child[], figure: string}[]} rows */
const shareList = (rows) =>
  rows.length > 0 &&
  html(
    "ul",
    { class: "shares", ...ROVING },
    rows.map(({ key, name, figure }) =>
      html("li", { "data-key": key }, html("span", {}, name), html("span", { class: "quiet" }, figure)),
    ),
  );

/** @param {string} lead @param {Child[]} links */
const namesLine = (lead, links) =>
  links.length > 0 &&
  html("p", { "data-key": lead, ...ROVING }, html("span", { class: "quiet" }, lead), links);

/** Each host once, by name, so that they keep their places. @param {Place} place @param {NodeId[]} adapters */
const hostLinks = (place, adapters) =>
  [...new Map(adapters.map((node) => [node.host ?? node.display_name, node]))]
    .sort(([one], [other]) => compareNames(one, other))
    .map(([, node]) => (node.host ? hostLink(place, node.host) : nodeLink(place, node)));

/** @param {Place} place @param {Root} root */
function sufferers(place, root) {
  const there = namesLine("Jobs at the root: ", firstFew(jobLinks(place, [root.jobs]), MOST.jobs));
  if (root.held_sender_count === 0) {
    const senders = root.possible_senders;
    return section(
      "Who may be held up",
      senders.length === 0 && html("p", { class: "quiet" }, "No host is seen to wait or to send behind it."),
      namesLine("Hosts: ", firstFew(hostLinks(place, senders), MOST.hosts)),
      namesLine("Jobs: ", firstFew(jobLinks(place, [root.possible_jobs]), MOST.jobs)),
      root.possible_sender_count > senders.length &&
        html(
          "p",
          { class: "quiet" },
          `The hosts are those of ${senders.length} of ${countOf(root.possible_sender_count, "adapter")}.`,
        ),
      there,
    );
  }
  const estimated = root.held_senders.some((sender) => sender.held_ratio_estimated);
  const jobs = (root.held_jobs ?? []).map((job) => ({
    key: job.id,
    rank: 0,
    name: ["Job ", jobLink(place, job)],
    figure:
      job.held_ratio === null ? "" : `${estimated ? "about " : ""}${percent(job.held_ratio)} of the time`,
  }));
  return section(
    root.suspected ? "Who waits" : "Who is held up",
    shareList(jobsInOrder(jobs, portKey(root)).slice(0, MOST.jobs)),
    jobs.length > MOST.jobs &&
      html("p", { class: "quiet" }, `And ${countOf(jobs.length - MOST.jobs, "other job")}.`),
    namesLine("Hosts: ", firstFew(hostLinks(place, root.held_senders), MOST.hosts, root.held_hosts.length)),
    there,
  );
}

/** @param {Place} place @param {Root} root */
function victimSection(place, root) {
  const { victims, victim_count } = root;
  const all = victims.map((victim) => ({
    key: portKey(victim),
    rank: Number(victim.suspected),
    name: hopLinks(place, victim),
    figure: victim.suspected ? "suspected" : percent(victim.stall_ratio),
  }));
  const rows = victimsInOrder(all, portKey(root)).slice(0, MOST.victims);
  const lit = victims.length < victim_count ? `the ${victims.length} worst` : "them all";
  return section(
    "Ports that wait behind it",
    shareList(rows),
    victim_count === 0 && html("p", { class: "quiet" }, "None is seen."),
    victim_count > rows.length &&
      html(
        "p",
        { class: "quiet" },
        `And ${countOf(victim_count - rows.length, "other")}. The map shows ${lit}.`,
      ),
  );
}

/** @param {Root} root @param {Finding[]} findings Those of its link. */
function adviceOn(root, findings) {
  const faults = findings.filter(isFault);
  // The link's own finding knows of its errors and its light, so that advice stands for both.
  if (root.cause === "degraded_link" && faults.some((finding) => finding.faults.includes("degraded")))
    return [findingList(faults)];
  const [advice, caveats] = firstSentence(plain(root.advice));
  const discards = findings.some(
    (finding) => isRoot(finding) && finding.severity === "critical" && root.cause !== "credit_loop",
  );
  return [
    html(
      "p",
      { class: "cause" },
      advice,
      discards && " The port also discards packets.",
      html("span", { class: "quiet" }, ` ${caveats}`),
    ),
    findingList(faults),
  ];
}

/** @param {Snapshot} snapshot @param {Place} place @returns {import("./parts.js").Content} */
export function rootView({ root, rootError, check, details }, place) {
  const gone = rootError
    ? `Whether this port is a root is unknown. ${sentence(rootError)}`
    : "This port is not seen to be a root of congestion now.";
  if (!root) return { title: "Congestion", body: [details && remark(gone)] };
  // A port that faces a host leads to just that one.
  const destinations = root.peer?.kind === "switch" ? hostLinks(place, root.destinations ?? []) : [];
  return {
    title: labelOf(root.cause),
    facts: [html("span", { class: "hop" }, hopLinks(place, root), " ", rootTags(root))],
    body: [
      root.ended &&
        html("p", { class: "notice" }, `${gone} What follows is from the last sweep that showed it.`),
      rootFigures(root),
      adviceOn(root, findingsByPort(check.findings).get(portKey(root)) ?? []),
      sufferers(place, root),
      victimSection(place, root),
      destinations.length > 0 &&
        section(
          "Static routes through it lead to",
          html("p", {}, firstFew(destinations, MOST.destinations, root.destination_hosts?.length)),
        ),
    ],
  };
}
