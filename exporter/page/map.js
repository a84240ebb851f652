// The fabric by tier. A small one has every host and cable, and a large one its switches and the chosen hosts.

import { byId, html, joined, remark, show } from "./dom.js";
import { groupBy } from "./groups.js";
import { labelsOf, wordsOf } from "./labels.js";
import { showLegend } from "./legend.js";
import { hrefWith } from "./place.js";
import { keepFocus } from "./roving.js";
import { STALL, UTILISATION, scaleAt } from "./scale.js";
import { scrollTo } from "./scrolling.js";
import { spotlightOf } from "./spotlight.js";
import { rowsWithHosts, sortedByName, switchRows } from "./tiers.js";
import { drawTile, evidenceOf, tileOfHost, tileOfNode } from "./tiles.js";
import { showWires } from "./wires.js";
import { countOf, sentence } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */
/** @import {Spotlight} from "./spotlight.js" */
/** @import {Tile} from "./tiles.js" */

/**
 * @typedef {object} TileRow
 * @property {string} title
 * @property {string} count
 * @property {boolean} ofSwitches
 * @property {boolean} allNamed The tiles are all of one size, and have names.
 * @property {boolean} [fewHosts] They have names, and are as wide as those.
 * @property {number} [longestWord] Otherwise a chosen tile stays a square if its name has a longer word.
 * @property {Tile[][]} groups
 */

const MOST_NAMED = { switches: 60, hosts: 24 };

// In pixels, what the titles of the rows and each column of a map with all cables need.
const WIRED_WIDTH = { titles: 70, column: 56 };
// In pixels, a square's size with its gap, and the room on a grid that is not for squares.
const SQUARE = { least: 11, most: 20, margins: 28, title: 42, hosts: 56 };
const LABEL = { character: 7, padding: 10 };

/** @param {Place} place */
function colourChoice(place) {
  const choices = [STALL, UTILISATION].map((scale) => {
    const href = hrefWith(place, { colour: scale === STALL ? undefined : scale.name });
    return html("a", { href, "aria-current": scale === scaleAt(place) && "true" }, scale.name);
  });
  return html("nav", { class: "choice", "aria-label": "Colour by" }, choices);
}

/** @param {TopologyAnswer} topology */
function extentOf({ nodes, tier_count }) {
  const switches = nodes.filter((node) => node.kind === "switch");
  if (switches.length === 0) return ["No switch"];
  return [countOf(switches.length, "switch"), tier_count ? countOf(tier_count, "tier") : "not a tree"];
}

/** @param {Spotlight} spotlight @param {import("./tiles.js").Evidence} evidence @param {number} [count] Of all. @returns {TileRow[]} */
function chosenHosts({ endNodes }, evidence, count) {
  const hosts = groupBy(sortedByName(endNodes), (node) => [node.host ?? node.guid]);
  const tiles = [...hosts.values()].map((adapters) => tileOfHost(adapters, evidence));
  const all = count && count > tiles.length ? ` of ${count.toLocaleString("en")}` : "";
  return tiles.length
    ? [
        {
          title: "Hosts",
          count: tiles.length + all,
          allNamed: false,
          fewHosts: tiles.length <= MOST_NAMED.hosts,
          ofSwitches: false,
          groups: [tiles],
        },
      ]
    : [];
}

/** @param {TopologyAnswer} topology @param {Snapshot} snapshot @param {Spotlight} spotlight @param {Place} place */
function arrange(topology, { check, details }, spotlight, place) {
  const evidence = evidenceOf(scaleAt(place), topology.links ?? spotlight.links, check.findings);
  const whole = topology.links ? rowsWithHosts(topology, evidence.links) : [];
  const columns = Math.max(
    ...whole.map(({ ofSwitches, groups }) => (ofSwitches ? groups.flat() : groups).length),
  );
  const columnWidth = (byId("map-window").offsetWidth - WIRED_WIDTH.titles) / columns;
  const wired = whole.length > 0 && columnWidth >= WIRED_WIDTH.column;
  const rows = wired ? whole : switchRows(topology);
  const few = topology.nodes.filter(({ kind }) => kind === "switch").length <= MOST_NAMED.switches;
  /** @type {TileRow[]} */
  const tileRows = rows.map(({ title, ofSwitches, groups }) => ({
    title,
    ofSwitches,
    count: groups.flat().length.toLocaleString("en"),
    allNamed: few && (ofSwitches || rows.length === 1),
    longestWord: wired ? (columnWidth - LABEL.padding) / LABEL.character : undefined,
    groups: groups.map((group) => group.map((node) => tileOfNode(node, evidence))),
  }));
  const job = details?.job?.data;
  const hostCount = job && job.host_count - job.unmatched_hosts.length;
  return { wired, rows: wired ? tileRows : [...tileRows, ...chosenHosts(spotlight, evidence, hostCount)] };
}

/** @param {TileRow} row @param {Spotlight} spotlight @param {Place} place */
function drawRow(
  { title, count, allNamed, fewHosts, ofSwitches, longestWord = Infinity, groups },
  { nodes, named },
  place,
) {
  /** @param {Tile} tile */
  const fits = ({ name }) => wordsOf(name).every((word) => word.length <= longestWord);
  const withLabel = groups
    .flat()
    .filter((tile) => allNamed || fewHosts || (tile.guids.some((guid) => named.has(guid)) && fits(tile)));
  const labels = labelsOf(withLabel.map(({ name }) => name));
  const labelByTile = new Map(withLabel.map((tile, index) => [tile, labels[index]]));
  /** @param {Tile} tile */
  const draw = (tile) =>
    drawTile(tile, place, {
      label: labelByTile.get(tile) ?? false,
      lit: nodes.size ? tile.guids.some((guid) => nodes.has(guid)) : undefined,
    });
  return html(
    "div",
    {
      class: "tier",
      role: "group",
      "aria-label": title,
      "data-key": title,
      "data-named": allNamed,
      "data-ends": !allNamed && !ofSwitches,
      "data-long": labels.some((label) => label.length > 12),
    },
    html("h3", {}, title, " ", html("small", {}, count)),
    groups.map((group) => html("div", { class: "group" }, group.map(draw))),
  );
}

/** The size at which all these rows' squares fit without scrolling, within limits. @param {TileRow[]} rows */
function pitchOf(rows) {
  const { offsetWidth, offsetHeight } = byId("map-window");
  const count = rows.reduce((sum, { groups }) => sum + groups[0].length, 0);
  const area =
    (offsetWidth - SQUARE.margins) * Math.max(0, offsetHeight - rows.length * SQUARE.title - SQUARE.hosts);
  return count
    ? Math.max(SQUARE.least, Math.min(SQUARE.most, Math.floor(Math.sqrt(area / count))))
    : SQUARE.most;
}

/** @param {Snapshot} snapshot @param {Place} place */
export function showMap(snapshot, place) {
  if (!snapshot.topology) return;
  const { data: topology, error } = snapshot.topology;
  show(
    byId("map-head"),
    html("h2", {}, "Fabric"),
    html("p", { class: "quiet" }, topology && joined(extentOf(topology))),
    topology && colourChoice(place),
  );
  const spotlight = spotlightOf(snapshot, place);
  const { wired, rows } = topology
    ? arrange(topology, snapshot, spotlight, place)
    : { wired: false, rows: [] };
  const canvas = byId("map-canvas");
  canvas.dataset.layout = wired ? (topology?.tier_count ? "tree" : "mesh") : "grid";
  const squares = wired ? [] : rows.filter((row) => row.ofSwitches && !row.allNamed);
  canvas.toggleAttribute("data-squares", squares.length > 0);
  canvas.style.setProperty("--pitch", `${pitchOf(squares)}px`);
  keepFocus(byId("tiles"), () =>
    show(
      byId("tiles"),
      rows.map((row) => drawRow(row, spotlight, place)),
      error && remark(`There is no map. ${sentence(error)}`),
    ),
  );
  const tileKeys = new Map(
    rows.flatMap(({ groups }) => groups.flat()).flatMap(({ key, guids }) => guids.map((guid) => [guid, key])),
  );
  showWires((wired && topology?.links) || [], spotlight.links, tileKeys, scaleAt(place));
  showLegend(topology && scaleAt(place));
}

/** Scrolls the map to what is chosen. */
export function revealTiles() {
  const tiles = byId("tiles");
  const wanted = [
    "[aria-current]",
    '[data-lit="true"][data-sign="◆"]',
    '[data-lit="true"].named',
    '[data-lit="true"]',
  ];
  scrollTo(byId("map-window"), wanted.map((selector) => tiles.querySelector(selector)).find(Boolean) ?? null);
}
