// Links to nodes, ports, hosts and jobs.

import { html, joined } from "./dom.js";
import { hrefOfSubject, subjectAt } from "./place.js";
import { nameOf, peerName } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Place} from "./place.js" */

const MOST_JOBS_IN_A_FACT = 4;

/** @param {Place} place @param {NodeId} node @param {string} name */
export const nodeLink = (place, node, name = nameOf(node)) =>
  html(
    "a",
    { href: hrefOfSubject(place, { node: node.guid }), title: `${node.name ?? ""} ${node.guid}` },
    html("bdi", {}, name),
  );

/** Most adapters have one port, whose number says nothing. @param {End} end */
const numberOf = (end) => (end.kind === "switch" || end.port !== 1 ? ` port\u00a0${end.port}` : "");

/** Leads to the port's link. @param {Place} place @param {End} end @param {string} name */
const portLink = (place, end, name = nameOf(end)) =>
  html("a", { href: hrefOfSubject(place, subjectAt(end)) }, html("bdi", {}, name), numberOf(end));

/** Leads to the node at the far end. @param {Place} place @param {End} peer */
export const peerLink = (place, peer) =>
  html("span", { class: "peer" }, nodeLink(place, peer, peerName(peer)), numberOf(peer));

/** @param {Place} place @param {End & {peer: End | null}} port */
export const hopLinks = (place, port) =>
  joined([portLink(place, port), port.peer && peerLink(place, port.peer)], " → ");

/** @param {Place} place @param {string} host */
export const hostLink = (place, host) =>
  html("a", { href: hrefOfSubject(place, { host }), "data-key": host }, html("bdi", {}, host));

/** @param {Place} place @param {Job} job */
export const jobLink = (place, { id, name, user }) =>
  html(
    "a",
    { href: hrefOfSubject(place, { job: id }), title: user, "data-key": id },
    id,
    name && [" ", html("bdi", {}, name)],
  );

/** Each job once. @param {Place} place @param {(Job[] | null)[]} lists */
export const jobLinks = (place, lists) =>
  [...new Map(lists.flatMap((list) => list ?? []).map((job) => [job.id, job])).values()].map((job) =>
    jobLink(place, job),
  );

/** @param {Child[]} items @param {number} most @param {number} count Of all, if `items` is cut already. */
export const firstFew = (items, most, count = items.length) => {
  const shown = items.slice(0, most);
  return joined(
    [...shown, count > shown.length && `${(count - shown.length).toLocaleString("en")}\u00a0more`],
    ", ",
  );
};

/** @param {Place} place @param {Port[]} ports */
export function jobsFact(place, ports) {
  const links = jobLinks(
    place,
    ports.map((port) => port.jobs),
  );
  return links.length > 0 && html("span", {}, "Jobs: ", firstFew(links, MOST_JOBS_IN_A_FACT));
}
