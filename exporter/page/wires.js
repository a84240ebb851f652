// The cables, drawn between the tiles wherever the browser has put those.

import { byId, show, svg } from "./dom.js";
import { accepts } from "./known.js";
import { portKey } from "./place.js";
import { STALL, linkRatio, shadeOf } from "./scale.js";

/** @import {Scale} from "./scale.js" */
/** @import {LitLink} from "./spotlight.js" */

/** @typedef {{x: number, top: number, bottom: number, width: number}} Box */
/** @typedef {{box: Box, far: Box, x: number, y: number, outward: number}} Socket `outward` is 1 for down. */

const MOST_ON_A_GRID = 48;
const SOCKET_SPACING = 9;
const ARROW = 8;

/** @param {Map<string, string>} tileKeys @returns {Map<string, Box>} By GUID. */
function measureTiles(tileKeys) {
  const origin = byId("map-canvas").getBoundingClientRect();
  const boxes = new Map();
  for (const tile of byId("tiles").querySelectorAll("a")) {
    const { left, top, bottom, width } = tile.getBoundingClientRect();
    boxes.set(tile.dataset.key, {
      x: left + width / 2 - origin.left,
      top: top - origin.top,
      bottom: bottom - origin.top,
      width,
    });
  }
  return new Map([...tileKeys].map(([guid, key]) => [guid, boxes.get(key)]));
}

/**
 * Spreads each tile's cables along its edges, in the order of their far ends.
 * @param {Link[]} links
 * @param {Map<string, Box>} boxes
 */
function placeSockets(links, boxes) {
  /** @type {Map<string, Socket>} */
  const sockets = new Map();
  /** @type {Map<string, Socket[]>} */
  const edges = new Map();
  for (const { ends } of links) {
    for (const [index, end] of ends.entries()) {
      const box = boxes.get(end.guid);
      const far = boxes.get(ends[1 - index]?.guid);
      if (!box || !far || sockets.has(portKey(end))) continue;
      const outward = far.top >= box.bottom ? 1 : -1;
      const socket = { box, far, x: box.x, y: outward > 0 ? box.bottom : box.top, outward };
      const edge = `${box.x} ${socket.y}`;
      sockets.set(portKey(end), socket);
      edges.set(edge, [...(edges.get(edge) ?? []), socket]);
    }
  }
  for (const edge of edges.values()) {
    const spacing = Math.min(SOCKET_SPACING, (0.8 * edge[0].box.width) / edge.length);
    edge.sort((a, b) => a.far.x - b.far.x);
    edge.forEach((socket, index) => (socket.x += spacing * (index - (edge.length - 1) / 2)));
  }
  return sockets;
}

/**
 * @param {Socket} from
 * @param {Socket} to
 * @param {number} gap Left for an arrowhead.
 * @param {number[]} tops Of the rows, from the top, where cables must not pass behind the next row's tiles.
 */
function curve(from, to, gap, tops) {
  const end = to.y + to.outward * gap;
  if (from.outward !== to.outward) {
    const [upper, lower] = [
      { x: from.x, y: from.y },
      { x: to.x, y: end },
    ].sort((a, b) => a.y - b.y);
    const arrival = Math.min(lower.y, tops.find((top) => top > upper.y) ?? Infinity);
    const middle = (upper.y + arrival) / 2;
    return `M${upper.x} ${upper.y}C${upper.x} ${middle} ${lower.x} ${middle} ${lower.x} ${arrival}V${lower.y}`;
  }
  const bend = Math.min(90, 18 + Math.abs(to.x - from.x) / 7);
  const points = [from.x, from.y + from.outward * bend, to.x, end + to.outward * bend, to.x, end];
  return `M${from.x} ${from.y}C${points.join(" ")}`;
}

/** @param {Link & {role?: LitLink["role"]}} link @param {Map<string, Socket>} sockets @param {Scale} scale @param {number[]} tops */
function wire(link, sockets, scale, tops) {
  const [from, to] = link.ends.map((end) => sockets.get(portKey(end)));
  if (!from || !to) return undefined;
  const directed = link.role !== undefined && link.role !== "chosen";
  const attributes = {
    "data-role": link.role,
    "data-state":
      link.up === false ? "down" : Boolean(link.degraded?.length) && !accepts(link, "degraded") && "degraded",
    "data-shade": shadeOf(scale, linkRatio(scale, link)),
  };
  return svg(
    "g",
    attributes,
    svg("path", { d: curve(from, to, directed ? ARROW - 1 : 0, tops) }),
    directed && svg("path", { class: "arrow", d: `M${to.x} ${to.y}l-5 ${ARROW * to.outward}h10z` }),
  );
}

/**
 * @param {Link[]} links All that are always drawn.
 * @param {LitLink[]} chosen
 * @param {Map<string, string>} tileKeys By GUID.
 * @param {Scale} scale
 */
export function showWires(links, chosen, tileKeys, scale) {
  // So many cables across a grid would hide the tiles, which say the same.
  const crowded = links.length === 0 && chosen.length > MOST_ON_A_GRID;
  const wanted = crowded
    ? chosen.filter((link) => link.role === "root" || link.up === false).slice(-MOST_ON_A_GRID)
    : chosen;
  /** @type {Map<string, Box>} */
  const boxes = links.length || wanted.length ? measureTiles(tileKeys) : new Map();
  const sockets = placeSockets([...links, ...wanted], boxes);
  const tops = links.length
    ? [...new Set([...boxes.values()].map(({ top }) => top))].sort((a, b) => a - b)
    : [];
  // A lit link is drawn once, with all that is known of it.
  const known = new Map(links.flatMap((link) => link.ends.map((end) => [portKey(end), link])));
  const lit = wanted.map((link) => {
    const whole = known.get(portKey(link.ends[0]));
    const ends = link.ends.map((end) => whole?.ends.find((other) => portKey(other) === portKey(end)) ?? end);
    return { ...link, ...whole, ends };
  });
  const litPorts = new Set(lit.map((link) => portKey(link.ends[0])));
  const rest = links.filter((link) => !link.ends.some((end) => litPorts.has(portKey(end))));
  rest.sort((a, b) => (linkRatio(scale, a) ?? 0) - (linkRatio(scale, b) ?? 0));
  // A cable with something to show must be seen all the way to its host, which may be below others.
  /** @param {Link} link */
  const tells = (link) =>
    link.up === false ||
    Boolean(link.degraded?.length) ||
    (scale === STALL && (linkRatio(scale, link) ?? 0) >= STALL.steps[0]);
  /** @param {Link[]} some @param {boolean} dimmed */
  const layer = (some, dimmed) =>
    svg(
      "g",
      { "data-dimmed": dimmed },
      some.map((link) => wire(link, sockets, scale, tops)),
    );
  show(
    byId("cables"),
    layer(
      rest.filter((link) => !tells(link)),
      chosen.length > 0,
    ),
  );
  show(byId("lit-cables"), layer(rest.filter(tells), chosen.length > 0), layer(lit, false));
}
