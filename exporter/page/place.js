// What the reader has chosen. It lives in the address's hash, so Back and links work.

/**
 * @typedef {object} Place
 * @property {string} [node] A GUID.
 * @property {string} [port] One of that node's ports.
 * @property {string} [host]
 * @property {string} [job]
 * @property {string} [root] GUID:PORT.
 * @property {string} [colour] "utilisation", or else stall.
 */

const KEYS = /** @type {const} */ (["root", "node", "port", "host", "job", "colour"]);
const NO_SUBJECT = { node: undefined, port: undefined, host: undefined, job: undefined };

/** @param {string} guid */
const fullGuid = (guid) =>
  /^0x[0-9a-f]{1,16}$/i.test(guid) ? `0x${guid.slice(2).toLowerCase().padStart(16, "0")}` : guid;

/** @returns {Place} */
export function currentPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  /** @type {Place} */
  const place = Object.fromEntries(KEYS.map((key) => [key, given.get(key) || undefined]));
  return { ...place, node: place.node && fullGuid(place.node), root: place.root?.replace(/^\w+/, fullGuid) };
}

/**
 * A link to a place that differs from this one by the changes.
 * @param {Place} place
 * @param {Place} changes
 */
export function hrefWith(place, changes) {
  const next = { ...place, ...changes };
  const pairs = KEYS.flatMap((key) => (next[key] ? [[key, next[key]]] : []));
  // An empty hash would scroll to the top.
  return `#${new URLSearchParams(pairs).toString().replaceAll("%3A", ":") || "fabric"}`;
}

/**
 * A link to the ports of a node, host or job, or of nothing.
 * @param {Place} place
 * @param {Place} subject
 */
export const hrefOfSubject = (place, subject) => hrefWith(place, { ...NO_SUBJECT, ...subject });

/** @param {Place} place @param {{guid: string, port: number | null}} end */
export const hrefOfPort = (place, end) =>
  hrefOfSubject(place, { node: end.guid, port: end.port?.toString() });

/** Equal for places that list the same ports, and empty if they list none. @param {Place} place */
export function subjectOf({ node, host, job }) {
  return (node && `node ${node}`) || (host && `host ${host}`) || (job && `job ${job}`) || "";
}

/** @param {PortId} end */
export const portKey = (end) => `${end.guid}:${end.port}`;
