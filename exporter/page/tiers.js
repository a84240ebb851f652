// Sorts nodes into the rows of the map.

import { capitalised, nameOf } from "./words.js";

/**
 * @typedef {object} Row
 * @property {string} title
 * @property {boolean} ofSwitches
 * @property {FabricNode[][]} groups End nodes are grouped by their switch.
 */

const collator = new Intl.Collator("en", { numeric: true });

/** @param {FabricNode[]} nodes */
const sortedByName = (nodes) =>
  nodes
    .map((node) => ({ node, name: nameOf(node) }))
    .sort((a, b) => collator.compare(a.name, b.name))
    .map(({ node }) => node);

/** @param {FabricNode} node @param {number} tierCount */
function tierTitle({ tier, level }, tierCount) {
  if (!tier) return tierCount ? "No tier" : "Switches";
  return tier === "core" && tierCount > 3 ? `Core ${(level ?? 0) - 2}` : capitalised(tier);
}

/**
 * One group under each switch of the last row, and one for any others.
 * @param {FabricNode[]} ends
 * @param {FabricNode[]} above
 * @param {Link[]} links
 */
function groupUnder(ends, above, links) {
  /** @type {FabricNode[][]} */
  const groups = [...above.map(() => []), []];
  for (const node of ends) {
    const own = links.filter((link) => link.ends.some((end) => end.guid === node.guid));
    const column = above.findIndex(({ guid }) =>
      own.some((link) => link.ends.some((end) => end.guid === guid)),
    );
    groups.at(column)?.push(node);
  }
  return groups.filter((group, column) => group.length > 0 || column < above.length);
}

/**
 * From the top.
 * @param {TopologyAnswer} topology
 * @returns {Row[]}
 */
export function rowsOf({ nodes, links, tier_count }) {
  const sorted = sortedByName(nodes);
  const switches = sorted.filter((node) => node.kind === "switch");
  const levels = [...new Set(switches.map((node) => node.level))].sort((a, b) => (b ?? 99) - (a ?? 99));
  const rows = levels.map((level) => {
    const tier = switches.filter((node) => node.level === level);
    return { title: tierTitle(tier[0], tier_count), ofSwitches: true, groups: [tier] };
  });
  const ends = sorted.filter((node) => node.kind !== "switch");
  if (links && ends.length > 0) {
    rows.push({
      title: "Hosts",
      ofSwitches: false,
      groups: groupUnder(ends, rows.at(-1)?.groups[0] ?? [], links),
    });
  }
  return rows;
}
