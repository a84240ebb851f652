// One round of requests: all that the page shows of a place, and no more.

import { ask } from "./api.js";
import { subjectOf, viewAt } from "./place.js";

/** @import {Place} from "./place.js" */

/**
 * What is asked for one subject alone.
 * @typedef {object} Details
 * @property {Reply<PortsAnswer>} [ports] Both ends of each link.
 * @property {Reply<JobAnswer>} [job]
 * @property {Reply<PathAnswer>} [path]
 * @property {Reply<EventsAnswer>} [events]
 */

/**
 * @typedef {object} Snapshot
 * @property {number} time When its first answer came, by Date.now().
 * @property {Place} place What it was asked for.
 * @property {boolean} local The exporter watches only its own host.
 * @property {CheckAnswer} check
 * @property {Reply<TopologyAnswer>} [topology] With end nodes and links only if they can be drawn.
 * @property {Reply<CongestionAnswer>} [congestion] Without victims.
 * @property {Root & {ended?: boolean}} [root] The chosen one, with victims. Once ended, as it was last seen.
 * @property {string} [rootError] Why it is not known.
 * @property {Details} [details]
 */

export const JOB_LINKS_ON_A_PAGE = 200;
export const MOST_FINDINGS_OF_A_KIND = 1000;
const MOST = { roots: 200, victims: 400, events: 50, eventEnds: 256 };
const WIRED = { switchesInTier: 8, switchPorts: 600 };

/** Whether every host and cable fits on the map. @param {FabricNode[]} nodes */
function isSmall(nodes) {
  const switches = nodes.filter((node) => node.kind === "switch");
  return (
    switches.reduce((sum, node) => sum + node.linked_port_count, 0) <= WIRED.switchPorts &&
    switches.every(
      ({ level }) => switches.filter((node) => node.level === level).length <= WIRED.switchesInTier,
    )
  );
}

/** @param {boolean} wasSmall @param {AbortSignal} signal @returns {Promise<Reply<TopologyAnswer>>} */
async function askTopology(wasSmall, signal) {
  /** @param {boolean} small */
  const askFor = (small) => ask("topology", { switches_only: !small, nodes_only: !small }, signal);
  const reply = await askFor(wasSmall);
  return reply.data && isSmall(reply.data.nodes) !== wasSmall ? askFor(!wasSmall) : reply;
}

/** @param {Place} place */
export const pageAt = (place) => (/^[1-9]\d{0,5}$/.test(place.page ?? "") ? Number(place.page) : 1);

/** @param {Place} place @param {AbortSignal} signal @returns {Promise<Details>} */
async function askDetails(place, signal) {
  const { node: guid = "", port = "", host = "", job = "", from = "", to = "" } = place;
  /** @param {Record<string, string | number>} filter */
  const events = (filter) => ask("events", { limit: MOST.events, end_limit: 2, ...filter }, signal);
  /** @param {Record<string, string | boolean>} filter */
  const ports = (filter) => ask("ports", { ...filter, with_peers: true }, signal);
  const offset = (pageAt(place) - 1) * JOB_LINKS_ON_A_PAGE;
  const requests = {
    link: () => ({
      ports: ports({ guid, port, with_cables: true }),
      events: events({ guid, end_limit: MOST.eventEnds }),
    }),
    node: () => ({ ports: ports({ guid }), events: events({ guid }) }),
    host: () => ({ ports: ports({ host, sort: "name" }), events: events({ host }) }),
    job: () => ({
      job: ask("job", { id: job, offset, limit: JOB_LINKS_ON_A_PAGE }, signal),
      events: events({ job }),
    }),
    path: () => ({ path: ask("path", { from, to }, signal) }),
    finding: () => ({}),
    root: () => ({}),
    fabric: () => ({ events: events({}) }),
  }[viewAt(place)]();
  return Object.fromEntries(
    await Promise.all(Object.entries(requests).map(async ([name, reply]) => [name, await reply])),
  );
}

/**
 * @param {Place} place
 * @param {Snapshot | undefined} previous
 * @param {AbortSignal} signal
 * @returns {Promise<Pick<Snapshot, "root" | "rootError">>}
 */
async function askRoot({ root }, previous, signal) {
  if (!root) return {};
  const [guid, port = ""] = root.split(":");
  const { data, error } = await ask("congestion", { guid, port, victim_limit: MOST.victims }, signal);
  const last = previous?.place.root === root ? previous.root : undefined;
  return { root: data?.roots[0] ?? (last && { ...last, ended: true }), rootError: error };
}

/**
 * @param {Place} place
 * @param {Snapshot | undefined} previous
 * @param {AbortSignal} signal
 * @returns {Promise<Snapshot>}
 */
export async function takeSnapshot(place, previous, signal) {
  /** @type {Reply<CheckAnswer>} */
  const { data: check, error } = await ask("check", { limit: MOST_FINDINGS_OF_A_KIND }, signal);
  if (!check) throw new Error(error);
  const time = Date.now();
  if (!check.collectors.topology) {
    return {
      time,
      place,
      check,
      local: true,
      details: { ports: await ask("ports", { sort: "name" }, signal) },
    };
  }
  const diagnoses = check.collectors.congestion !== undefined;
  const [topology, congestion, root, details] = await Promise.all([
    askTopology(Boolean(previous?.topology?.data?.links), signal),
    diagnoses ? ask("congestion", { limit: MOST.roots, victim_limit: 0 }, signal) : undefined,
    askRoot(place, previous, signal),
    askDetails(place, signal),
  ]);
  return { time, place, check, local: false, topology, congestion, ...root, details };
}

/**
 * Without what was asked for another place.
 * @param {Snapshot} snapshot
 * @param {Place} place
 * @returns {Snapshot}
 */
export function seenFrom(snapshot, place) {
  const sameRoot = snapshot.place.root === place.root;
  // The root's own view has all that it needs in the root.
  const details = viewAt(place) === "root" && sameRoot ? {} : undefined;
  return {
    ...snapshot,
    root: sameRoot ? snapshot.root : undefined,
    details: snapshot.local || subjectOf(snapshot.place) === subjectOf(place) ? snapshot.details : details,
  };
}
