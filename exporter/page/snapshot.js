// One round of requests: all that the page shows of a place, and no more.

import { ask } from "./api.js";
import { subjectOf } from "./place.js";

/** @import {Place} from "./place.js" */

/**
 * @typedef {object} Snapshot
 * @property {number} time When its first answer came, by Date.now().
 * @property {Place} place What it was asked for.
 * @property {boolean} local The exporter watches only its own host.
 * @property {CheckAnswer} check
 * @property {Reply<TopologyAnswer>} [topology] With end nodes and links only if they can be drawn.
 * @property {Reply<CongestionAnswer>} [congestion] Without victims.
 * @property {Root} [root] The chosen one, with victims.
 * @property {Reply<PortsAnswer & {partial?: boolean}>} [ports]
 */

const MOST_ROOTS = 30;
const MOST_VICTIMS = 400;
const MOST_JOB_PORTS = 128;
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

/** @param {string} job @param {AbortSignal} signal @returns {Promise<Snapshot["ports"]>} */
async function askJobPorts(job, signal) {
  /** @type {Reply<PortsAnswer>} */
  const hottest = await ask("ports", { job, with_peers: true, sort: "hot", limit: MOST_JOB_PORTS }, signal);
  if (!hottest.data || hottest.data.port_count <= MOST_JOB_PORTS) return hottest;
  // The limit parts the ends of links, so ask for those links again.
  const adapters = hottest.data.ports.map((port) => (port.kind === "switch" && port.peer) || port);
  const guid = [...new Set(adapters.map((end) => end.guid))];
  const whole = await ask("ports", { guid, with_peers: true, sort: "hot" }, signal);
  if (!whole.data) return whole;
  const { port_count } = hottest.data;
  return { data: { ports: whole.data.ports, port_count, partial: whole.data.port_count < port_count } };
}

/** @param {Place} place @param {AbortSignal} signal */
function askPorts({ node, host, job }, signal) {
  if (node) return ask("ports", { guid: node, with_peers: true }, signal);
  if (host) return ask("ports", { host, with_peers: true, sort: "name" }, signal);
  return job ? askJobPorts(job, signal) : undefined;
}

/** @param {Place} place @param {AbortSignal} signal @returns {Promise<Root | undefined>} */
async function askRoot({ root }, signal) {
  if (!root) return undefined;
  const [guid, port = ""] = root.split(":");
  return (await ask("congestion", { guid, port, victim_limit: MOST_VICTIMS }, signal)).data?.roots[0];
}

/**
 * @param {Place} place
 * @param {Snapshot | undefined} previous
 * @param {AbortSignal} signal
 * @returns {Promise<Snapshot>}
 */
export async function takeSnapshot(place, previous, signal) {
  /** @type {Reply<CheckAnswer>} */
  const { data: check, error } = await ask("check", {}, signal);
  if (!check) throw new Error(error);
  const time = Date.now();
  if (!check.collectors.topology) {
    return { time, place, check, local: true, ports: await ask("ports", { sort: "name" }, signal) };
  }
  const diagnoses = check.collectors.congestion !== undefined;
  const [topology, congestion, root, ports] = await Promise.all([
    askTopology(Boolean(previous?.topology?.data?.links), signal),
    diagnoses ? ask("congestion", { limit: MOST_ROOTS, victim_limit: 0 }, signal) : undefined,
    diagnoses ? askRoot(place, signal) : undefined,
    askPorts(place, signal),
  ]);
  return { time, place, check, local: false, topology, congestion, root, ports };
}

/**
 * Without what was asked for another place.
 * @param {Snapshot} snapshot
 * @param {Place} place
 * @returns {Snapshot}
 */
export function seenFrom(snapshot, place) {
  return {
    ...snapshot,
    root: snapshot.place.root === place.root ? snapshot.root : undefined,
    ports: snapshot.local || subjectOf(snapshot.place) === subjectOf(place) ? snapshot.ports : undefined,
  };
}
