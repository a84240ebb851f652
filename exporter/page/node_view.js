// The ports of a switch, an adapter or a host, each with its peer.

import { html, remark } from "./dom.js";
import { eventSection } from "./events.js";
import { isRoot } from "./kinds.js";
import { hopLinks, hostLink, jobsFact, peerLink } from "./links.js";
import { findingList, pathForm } from "./parts.js";
import { hrefOfSubject, subjectAt, subjectOf } from "./place.js";
import { portTable, rowsOf } from "./port_table.js";
import { capitalised, countOf, kindWords, nameOf, sentence } from "./words.js";

/** @import {Content} from "./parts.js" */
/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** Roots come first when the table is opened. @param {Port[]} own @param {Port[]} all */
const rootsFirst = (own, all) =>
  rowsOf(own, all).sort(
    (a, b) =>
      Number([b.port, b.far].some((end) => end?.congestion === "root")) -
      Number([a.port, a.far].some((end) => end?.congestion === "root")),
  );

/**
 * @param {Snapshot} snapshot
 * @param {Place} place
 * @param {Port[]} own
 * @param {import("./port_table.js").Table["describe"]} describe
 */
function bodyOf(snapshot, place, own, describe) {
  const { findings } = snapshot.check;
  const reply = snapshot.details?.ports;
  const guids = new Set([place.node, ...own.map((port) => port.guid)]);
  const ofNodes = findings.filter(
    (finding) => finding.guid && guids.has(finding.guid) && !isRoot(finding) && !finding.peer_guid,
  );
  const first = own.at(0);
  return [
    findingList(ofNodes),
    reply?.error && remark(sentence(reply.error)),
    Boolean(reply?.data) &&
      !first &&
      remark(`No such ${place.node ? "node" : "host"} is seen in this fabric.`),
    first &&
      portTable(rootsFirst(own, reply?.data?.ports ?? []), { findings, describe, subject: subjectOf(place) }),
    first && pathForm(place.node ?? place.host ?? ""),
    first && eventSection(snapshot, place),
  ];
}

/** @param {Snapshot} snapshot @param {Place} place @returns {Content} */
export function nodeView(snapshot, place) {
  const all = snapshot.details?.ports?.data?.ports ?? [];
  // Otherwise it is a port's GUID, which only an end node has.
  const named = all.filter((port) => port.guid === place.node);
  const own = named.length ? named : all.filter((port) => port.kind !== "switch");
  const first = own.at(0);
  const body = bodyOf(snapshot, place, own, (port) => [
    html(
      "a",
      { class: "port", href: hrefOfSubject(place, subjectAt(port)), "aria-label": `Port ${port.port}` },
      String(port.port),
    ),
    " ",
    port.peer ? peerLink(place, port.peer) : "far end unknown",
  ]);
  const drawn = snapshot.topology?.data?.nodes.find(({ guid }) => guid === place.node);
  if (!first) return { title: drawn ? nameOf(drawn) : (place.node ?? ""), body };
  const facts = [
    capitalised(kindWords(first)),
    first.host && html("span", {}, "host ", hostLink(place, first.host)),
    first.name && !nameOf(first).startsWith(first.name) && html("bdi", {}, first.name),
    html("code", {}, first.guid),
    first.lid !== null && own.every(({ lid }) => lid === first.lid) && `LID\u00a0${first.lid}`,
    countOf(own.length, "linked port"),
    jobsFact(place, own),
  ];
  return { title: nameOf(first), facts, body };
}

/** @param {Snapshot} snapshot @param {Place} place @returns {Content} */
export function hostView(snapshot, place) {
  const own = (snapshot.details?.ports?.data?.ports ?? []).filter((port) => port.kind !== "switch");
  return {
    title: place.host ?? "",
    facts: ["Host", own.length > 0 && countOf(own.length, "linked port"), jobsFact(place, own)],
    body: bodyOf(snapshot, place, own, (port) => hopLinks(place, port)),
  };
}

/** For an exporter that watches only its own host. @param {Snapshot} snapshot @returns {Content} */
export function localView({ check: { findings }, details }) {
  const { data, error } = details?.ports ?? {};
  const rows = (data?.ports ?? []).map((port) => ({ port }));
  return {
    title: "This host's ports",
    facts: ["This exporter watches only its own host, so there is no map."],
    body: [
      findingList(findings),
      error && remark(sentence(error)),
      data && rows.length === 0 && remark("No RDMA port is found."),
      rows.length > 0 &&
        portTable(rows, {
          findings: [],
          describe: (port) => [`${nameOf(port)} port ${port.port}`],
          oneWay: true,
        }),
    ],
  };
}
