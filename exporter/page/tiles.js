// One tile of the map: a switch, an adapter, or a host that stands for its adapters.

import { html } from "./dom.js";
import { groupBy } from "./groups.js";
import { isFault, labelOf } from "./kinds.js";
import { accepts, knownWords } from "./known.js";
import { hrefOfSubject } from "./place.js";
import { STALL, linkRatio, scaleAt, shadeOf } from "./scale.js";
import { UNKNOWN, countOf, kindWords, nameOf, peerName, percent } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Scale} from "./scale.js" */

/** @typedef {{sign: string, words: string}} Mark */

/**
 * @typedef {object} Tile
 * @property {string} key
 * @property {string[]} guids The nodes that it stands for.
 * @property {string} name
 * @property {string} description
 * @property {Place} subject
 * @property {number | null} ratio
 * @property {boolean} oneWay The ratio is that of the ports which face it.
 * @property {Mark[]} marks The worst first.
 */

/** @typedef {{scale: Scale, links: Map<string, Link[]>, findings: Map<string, Finding[]>}} Evidence By GUID. */

/** What a node's own counts say already. */
const COUNTED = ["link_down", "link_not_active", "link_degraded", "switch_unreachable", "node_unreachable"];

/** @param {Scale} scale @param {Link[]} links @param {Finding[]} findings @returns {Evidence} */
export const evidenceOf = (scale, links, findings) => ({
  scale,
  links: groupBy(links, ({ ends }) => ends.map(({ guid }) => guid)),
  findings: groupBy(findings.filter(isFault), ({ guid, peer_guid }) => [guid, peer_guid]),
});

/** @param {Finding[]} findings @returns {Mark[]} */
function marksOfFindings(findings) {
  const faulty = findings.filter(({ faults, port }) => port && faults.includes("errors"));
  const others = findings.filter((finding) => !faulty.includes(finding) && !COUNTED.includes(finding.kind));
  return [
    ...(faulty.length ? [{ sign: "E", words: `${countOf(faulty.length, "link")} with errors` }] : []),
    ...[...new Set(others.map(({ kind }) => labelOf(kind)))].map((words) => ({ sign: "!", words })),
  ];
}

/** @param {FabricNode} node @param {Finding[]} findings @param {number} unmeasured @returns {Mark[]} */
function marksOf(node, findings, unmeasured) {
  const gone = node.reachable === false || node.down_port_count === node.linked_port_count;
  const down = (node.down_port_count ?? 0) - node.known_down_port_count;
  const degraded = node.degraded_port_count - node.known_degraded_port_count;
  const knownPorts = node.known_down_port_count + node.known_degraded_port_count;
  const goneIsKnown = accepts(node, "down") || node.known_down_port_count === node.linked_port_count;
  return [
    gone && !goneIsKnown && { sign: "✕", words: node.reachable === false ? "unreachable" : "no active link" },
    node.congestion === "root" && { sign: "◆", words: "root of congestion" },
    !gone && down > 0 && { sign: "!", words: `${countOf(down, "link")} down` },
    degraded > 0 && { sign: "!", words: `${countOf(degraded, "link")} degraded` },
    ...marksOfFindings(findings),
    ...node.known_faults.map((known) => ({ sign: "–", words: knownWords(known) })),
    knownPorts > 0 &&
      node.known_faults.length === 0 && {
        sign: "–",
        words: `${countOf(knownPorts, "link")} with a known fault`,
      },
    unmeasured > 0 && { sign: "?", words: `${countOf(unmeasured, "port")} not measured` },
  ].filter((mark) => mark !== false);
}

/** @param {Scale} scale @param {Link[]} links */
const worstOf = (scale, links) =>
  linkRatio(scale, { up: null, degraded: null, ends: links.flatMap(({ ends }) => ends) });

/** A switch has the colour of its worst port, and any other node that of its links. @param {FabricNode} node @param {Evidence} evidence @returns {Tile} */
export function tileOfNode(node, { scale, links, findings }) {
  const own = node[`max_${scale.field}`];
  const ratio = node.kind === "switch" ? own : worstOf(scale, links.get(node.guid) ?? []);
  const unmeasured = scale === STALL && ratio !== null ? node.unmeasured_port_count : 0;
  return {
    key: node.guid,
    guids: [node.guid],
    name: (node.kind !== "switch" && node.host) || peerName(node),
    description: `${nameOf(node)}, ${kindWords(node)}`,
    subject: { node: node.guid },
    ratio,
    oneWay: ratio !== null && own === null,
    marks: marksOf(node, findings.get(node.guid) ?? [], unmeasured),
  };
}

/** For a map that draws only the chosen hosts, with their chosen links. @param {NodeId[]} adapters @param {Evidence} evidence @returns {Tile} */
export function tileOfHost(adapters, { scale, links, findings }) {
  const [first] = adapters;
  const guids = adapters.map(({ guid }) => guid);
  const own = guids.flatMap((guid) => links.get(guid) ?? []);
  const down = own.filter((link) => link.up === false && !accepts(link, "down")).length;
  const degraded = own.filter((link) => link.degraded?.length && !accepts(link, "degraded")).length;
  const found = guids.flatMap((guid) => findings.get(guid) ?? []);
  const marks = [
    found.some(({ kind }) => kind === "node_unreachable") && { sign: "✕", words: "unreachable" },
    down > 0 && { sign: "!", words: `${countOf(down, "link")} down or unreachable` },
    degraded > 0 && { sign: "!", words: `${countOf(degraded, "link")} degraded` },
    ...marksOfFindings(found),
  ];
  return {
    key: first.host ?? first.guid,
    guids,
    name: first.host ?? peerName(first),
    description: first.host ? `${first.host}, host` : `${nameOf(first)}, ${kindWords(first)}`,
    subject: first.host ? { host: first.host } : { node: first.guid },
    ratio: worstOf(scale, own),
    oneWay: false,
    marks: marks.filter((mark) => mark !== false),
  };
}

/**
 * @param {Tile} tile
 * @param {Place} place
 * @param {{label: string | false, lit: boolean | undefined}} look Without a label it is a small square.
 */
export function drawTile({ key, name, description, subject, ratio, oneWay, marks }, place, { label, lit }) {
  const scale = scaleAt(place);
  const figure = ratio === null ? `${scale.name} unknown` : `${percent(ratio)} ${scale.adjective}`;
  const signs = [...new Set(marks.map((mark) => mark.sign))];
  const chosen = subject.node
    ? subject.node === place.node
    : subject.host?.toLowerCase() === place.host?.toLowerCase();
  const attributes = {
    class: label ? "tile named" : "tile",
    href: hrefOfSubject(place, subject),
    "aria-label": [
      description,
      figure + (oneWay ? " towards it" : ""),
      ...marks.map((mark) => mark.words),
    ].join(", "),
    "aria-current": chosen && "true",
    "data-key": key,
    "data-name": name,
    "data-shade": shadeOf(scale, ratio),
    "data-sign": signs[0],
    "data-lit": lit === undefined ? undefined : String(lit || chosen),
  };
  if (!label) return html("a", attributes, signs[0]);
  const unknown = signs[0] === "–" ? "known fault" : UNKNOWN;
  const value = ratio === null ? unknown : [percent(ratio), html("span", {}, ` ${scale.adjective}`)];
  const note = signs[0] === "✕" ? marks[0].words : value;
  return html(
    "a",
    attributes,
    html("bdi", { class: "name" }, label),
    html("small", {}, note),
    signs.length > 0 &&
      html(
        "span",
        { class: "marks" },
        signs.map((sign) => html("span", { "data-sign": sign }, sign)),
      ),
  );
}
