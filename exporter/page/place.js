// What the reader has chosen. It lives in the address's hash, so Back and links work.

/**
 * @typedef {object} Place
 * @property {string} [root] GUID:PORT. It stays chosen while the reader follows its links.
 * @property {string} [node] A GUID.
 * @property {string} [port] One of that node's ports, for its link.
 * @property {string} [host]
 * @property {string} [job]
 * @property {string} [page] Of the job's links, from 1.
 * @property {string} [from] With `to`, the ends of a path.
 * @property {string} [to]
 * @property {string} [pair] LID-LID, if the ends have several ports.
 * @property {string} [finding] One that is about no single node.
 * @property {string} [colour] "utilisation", or else stall.
 */

/** @typedef {"link" | "node" | "host" | "job" | "path" | "finding" | "root" | "fabric"} View */

const SUBJECT_KEYS = /** @type {const} */ ([
  "node",
  "port",
  "host",
  "job",
  "page",
  "from",
  "to",
  "pair",
  "finding",
]);
const KEYS = /** @type {const} */ (["root", ...SUBJECT_KEYS, "colour"]);

/** @param {string} guid */
const fullGuid = (guid) =>
  /^0x[0-9a-f]{1,16}$/i.test(guid) ? `0x${guid.slice(2).toLowerCase().padStart(16, "0")}` : guid;

/** @returns {Place} */
export function currentPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  /** @type {Place} */
  const place = Object.fromEntries(KEYS.map((key) => [key, given.get(key) || undefined]));
  return {
    ...place,
    node: place.node && fullGuid(place.node),
    // A switch's port 0 has no link, and stands for the switch.
    port: place.port === "0" ? undefined : place.port,
    root: place.root?.replace(/^\w+/, fullGuid),
  };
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
 * A link to another subject, or to none, that keeps the chosen root unless it names one.
 * @param {Place} place
 * @param {Place} subject
 */
export const hrefOfSubject = ({ root, colour }, subject) => hrefWith({ root, colour }, subject);

/** A link that starts anew. @param {Place} place @param {Place} subject */
export const hrefOfOnly = ({ colour }, subject) => hrefWith({ colour }, subject);

/** @param {{guid: string, port: number | null}} end @returns {Place} */
export const subjectAt = ({ guid, port }) => ({ node: guid, port: port ? String(port) : undefined });

/** Closes the subject, and with none the root. @param {Place} place */
export const hrefOfClosing = (place) => (viewAt(place) === "root" ? hrefOfOnly : hrefOfSubject)(place, {});

/** Also if the reader is there already, so that it is brought into view again. @param {string} href */
export function go(href) {
  if (location.hash === href) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = href;
}

/** @param {Place} place @returns {View} */
export function viewAt({ root, node, port, host, job, from, to, finding }) {
  if (node) return port ? "link" : "node";
  if (host) return "host";
  if (job) return "job";
  if (from && to) return "path";
  if (finding) return "finding";
  return root ? "root" : "fabric";
}

/** Equal for places whose details come from the same answers. @param {Place} place */
export function subjectOf(place) {
  return viewAt(place) === "root"
    ? `root=${place.root}`
    : hrefWith(place, { root: "", pair: "", colour: "" });
}

/** @param {{guid: string | null, port: number | null}} end */
export const portKey = (end) => `${end.guid}:${end.port}`;
