// Sorts nodes into the rows of the map.

import { capitalised, compareNames, nameOf } from "./words.js";

/**
 * @typedef {object} Row
 * @property {string} title
 * @property {boolean} ofSwitches
 * @property {FabricNode[][]} groups Each gets an equal part of the row's width.
 */

/** @template {NodeId} T @param {T[]} nodes */
export const sortedByName = (nodes) =>
  nodes
    .map((node) => ({ node, name: nameOf(node) }))
    .sort((a, b) => compareNames(a.name, b.name))
    .map(({ node }) => node);

/** @param {FabricNode} node @param {number} tierCount */
function tierTitle({ tier, level }, tierCount) {
  if (!tier) return tierCount ? "No tier" : "Switches";
  return tier === "core" && tierCount > 3 ? `Core ${(level ?? 0) - 2}` : capitalised(tier);
}

/** From the top. @param {TopologyAnswer} topology @returns {Row[]} */
export function switchRows({ nodes, tier_count }) {
  const switches = sortedByName(nodes.filter((node) => node.kind === "switch"));
  const levels = [...new Set(switches.map((node) => node.level))].sort((a, b) => (b ?? 99) - (a ?? 99));
  return levels.map((level) => {
    const tier = switches.filter((node) => node.level === level);
    return { title: tierTitle(tier[0], tier_count), ofSwitches: true, groups: [tier] };
  });
}

/**
 * With a last row of end nodes, each in the column of its switch. Those of a higher switch, or of none, get a
 * column with no switch above it.
 * @param {TopologyAnswer} topology
 * @param {Map<string, Link[]>} links By GUID.
 * @returns {Row[]}
 */
export function rowsWithHosts(topology, links) {
  const rows = switchRows(topology);
  const lowest = rows.at(-1);
  const above = lowest?.groups[0] ?? [];
  /** @type {FabricNode[][]} */
  const groups = [...above.map(() => []), []];
  for (const node of sortedByName(topology.nodes.filter(({ kind }) => kind !== "switch"))) {
    const peers = (links.get(node.guid) ?? []).flatMap(({ ends }) => ends.map(({ guid }) => guid));
    groups.at(above.findIndex(({ guid }) => peers.includes(guid)))?.push(node);
  }
  if (groups.at(-1)?.length === 0) groups.pop();
  if (lowest) lowest.groups = groups.map((_, column) => above.slice(column, column + 1));
  return groups.flat().length ? [...rows, { title: "Hosts", ofSwitches: false, groups }] : rows;
}
