// What stands out on the map: the chosen root with all that it holds up, or the chosen link, node, host, job or path.

import { pairsIn } from "./path_view.js";
import { portKey, viewAt } from "./place.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** @typedef {"root" | "victim" | "suspected" | "path" | "chosen"} LinkRole But for "chosen", the first end sends. */
/** @typedef {Omit<Link, "ends"> & {ends: (End & Partial<Traffic>)[], role: LinkRole}} LitLink */

/**
 * @typedef {object} Spotlight
 * @property {LitLink[]} links
 * @property {Set<string>} nodes Their GUIDs. Empty if nothing is chosen.
 * @property {NodeId[]} endNodes Those of them that are no switches, as far as they are known.
 * @property {Set<string>} named The GUIDs of the few that show their names even on a large map.
 */

const MOST_NAMED = 16;

/** @param {End & Partial<Port> & {peer: End | null}} sender @param {LinkRole} role @returns {LitLink} */
const linkFrom = (sender, role) => ({
  up: sender.link === "unseen" || sender.link === "down" ? false : (sender.up ?? true),
  degraded: sender.degraded ?? null,
  known_faults: sender.known_faults,
  ends: sender.peer ? [sender, sender.peer] : [sender],
  role,
});

/** @param {Root} root @returns {LitLink[]} */
function linksBehind(root) {
  const senders = root.held_senders.map((sender) =>
    linkFrom({ ...sender, stall_ratio: sender.held_ratio }, root.suspected ? "suspected" : "victim"),
  );
  const held = new Set(root.held_senders.map(portKey));
  const victims = root.victims.filter((victim) => !held.has(portKey(victim)));
  return [
    ...senders,
    ...victims.map((victim) => linkFrom(victim, victim.suspected ? "suspected" : "victim")),
    linkFrom({ ...root, ...root.evidence }, "root"),
  ];
}

/** @param {Port[]} ports Both ends of each link. @returns {LitLink[]} */
function linksAmong(ports) {
  const left = new Map(ports.map((port) => [portKey(port), port]));
  return ports.flatMap((port) => {
    if (!left.delete(portKey(port))) return [];
    const peer = port.peer && (left.get(portKey(port.peer)) ?? port.peer);
    if (peer) left.delete(portKey(peer));
    return linkFrom({ ...port, peer }, "chosen");
  });
}

/** @param {LitLink[]} links @param {NodeId[]} others @param {string[]} guids Of further nodes. @returns {Spotlight} */
function lighting(links, others = [], guids = []) {
  const all = [
    ...new Map([...others, ...links.flatMap((link) => link.ends)].map((node) => [node.guid, node])).values(),
  ];
  const switches = all.filter((node) => node.kind === "switch");
  const endNodes = all.filter((node) => node.kind !== "switch");
  const hostCount = new Set(endNodes.map((node) => node.host ?? node.guid)).size;
  const named = [
    switches.length <= MOST_NAMED ? switches : [],
    hostCount <= MOST_NAMED ? endNodes : [],
  ].flat();
  return {
    links,
    endNodes,
    nodes: new Set([...all.map(({ guid }) => guid), ...guids]),
    named: new Set(named.map(({ guid }) => guid)),
  };
}

/** @param {Snapshot} snapshot @param {Place} place @returns {Spotlight} */
export function spotlightOf(snapshot, place) {
  const { root, details } = snapshot;
  const view = viewAt(place);
  if (root && !root.ended && ["root", "node", "link"].includes(view)) {
    const lit = lighting(linksBehind(root), root.possible_senders);
    // Victims come and go, and switches that grew and shrank with them would shake the map.
    const hosts = root.held_senders.flatMap(({ guid }) => (lit.named.has(guid) ? guid : []));
    return { ...lit, named: new Set([root.guid, root.peer?.guid ?? [], place.node ?? [], hosts].flat()) };
  }
  if (view === "path")
    return lighting(pairsIn(snapshot, place).chosen?.path.hops.map((hop) => linkFrom(hop, "path")) ?? []);
  const job = details?.job?.data;
  if (job) {
    const lit = lighting(linksAmong(job.links.flatMap(({ ends }) => ends)), [], job.node_guids);
    return job.links.length < job.link_count ? { ...lit, named: new Set() } : lit;
  }
  const lit = lighting(linksAmong(details?.ports?.data?.ports ?? []));
  // A chosen tile's neighbours keep their size, so that the tile stays under the pointer.
  const ofSwitch = view === "node" && !lit.endNodes.some(({ guid }) => guid === place.node);
  return ofSwitch ? { ...lit, named: new Set([place.node ?? ""]) } : lit;
}
