// A table of links, each seen from one of its ends. A narrow pane leaves out some figures, but never a fault.

import { html, svg } from "./dom.js";
import { steadyOrder } from "./order.js";
import { portKey } from "./place.js";
import { ROVING } from "./roving.js";
import { STALL, UTILISATION, shadeOf } from "./scale.js";
import { findingsByPort, tagList, tagsOf } from "./tags.js";
import { UNKNOWN, byteRate, magnitude, percent } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Scale} from "./scale.js" */

/** @typedef {{port: Port, far?: Partial<Port>}} Row */

/**
 * @typedef {object} Table
 * @property {Finding[]} findings
 * @property {(port: Port) => Child[]} describe The start of a row.
 * @property {string} [subject] Puts faulty links first, and keeps this subject's other rows where they began.
 * @property {boolean} [oneWay] The far ends' stalls are not known.
 */

const inOrder = steadyOrder();

/**
 * Pairs these ports with their far ends.
 * @param {Port[]} own
 * @param {Port[]} all
 * */
export function rowsOf(own, all) {
  const byKey = new Map(all.map((port) => [portKey(port), port]));
  return own.map((port) => {
    const other = port.peer ? byKey.get(portKey(port.peer)) : undefined;
    // The last peer of a link that is down may be cabled elsewhere by now.
    return { port, far: other?.peer && portKey(other.peer) === portKey(port) ? other : undefined };
  });
}

/** @param {Scale} scale @param {Partial<Port> | undefined} port */
export function gauge(scale, port) {
  const ratio = port?.[scale.field] ?? null;
  const ticks = scale === STALL ? (port?.wait_ticks_per_second ?? null) : null;
  if (ratio === null) {
    const text = ticks === null ? UNKNOWN : `${magnitude(ticks)} ticks/s`;
    const title = ticks !== null && "The length of this port's wait tick is unknown.";
    return html("td", { class: "number quiet", title }, text);
  }
  const filled = {
    width: `${100 * Math.min(ratio, 1)}%`,
    height: "100%",
    "data-shade": shadeOf(scale, ratio),
  };
  const bar = svg("svg", { class: "bar", "aria-hidden": true }, svg("rect", filled));
  return html("td", { class: "number" }, percent(ratio), bar);
}

/** @param {Port} port */
export const rateWords = (port) => (port.speed ? `${port.width} ${port.speed}` : "");

/** @param {Row[]} given @param {Table} table */
export function portTable(given, { findings, describe, subject, oneWay = false }) {
  const byPort = findingsByPort(findings);
  const tagged = given.map(({ port, far }) => {
    const tags = tagsOf(port, far, byPort);
    // Waits come and go with every sweep, so only what is wrong with the link itself moves its row.
    const tones = tags.filter(({ about }) => about !== "waits").map(({ tone }) => tone);
    const rank = tones.includes("critical") ? 0 : tones.includes("warning") ? 1 : 2;
    // This host's ports may have no GUID.
    return { port, far, tags, rank, key: port.guid ? portKey(port) : `${port.name}:${port.port}` };
  });
  const rows = (subject ? inOrder(tagged, subject) : tagged).map(({ port, far, tags, key }) =>
    html(
      "tr",
      { "data-key": key },
      html("th", { scope: "row" }, describe(port), " ", tagList(tags)),
      html("td", { class: "wide quiet" }, rateWords(port) || "–"),
      html("td", { class: "wide number" }, byteRate(port.transmit_bytes_per_second ?? null)),
      html("td", { class: "wide number" }, byteRate(port.receive_bytes_per_second ?? null)),
      gauge(UTILISATION, port),
      gauge(STALL, port),
      !oneWay && gauge(STALL, far),
    ),
  );
  const head = [
    ["Port", ""],
    ["Link", "wide"],
    ["Sending", "wide number"],
    ["Receiving", "wide number"],
    ["Busy", "number"],
    ["Stalled", "number"],
    ...(oneWay ? [] : [["Peer stalled", "number"]]),
  ].map(([title, kind]) => html("th", { scope: "col", class: kind }, title));
  return html(
    "table",
    { class: "ports", ...ROVING },
    html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, rows),
  );
}
