// Numbers and names as people read them.

export const UNKNOWN = "unknown";

/** @param {number} number @param {string} noun */
export function countOf(number, noun) {
  const plural = noun.endsWith("ch") ? "es" : "s";
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : plural}`;
}

/**
 * It stops at 100%, which only the timing of two readings can exceed.
 * @param {number | null} ratio
 */
export function percent(ratio) {
  if (ratio === null) return UNKNOWN;
  return ratio > 0.0001 && ratio < 0.01 ? "<1%" : `${Math.round(100 * Math.min(ratio, 1))}%`;
}

/** @param {number} number @param {string} gap */
export function magnitude(number, gap = "") {
  const prefixes = ["", "k", "M", "G", "T", "P"];
  while (number >= 999.5 && prefixes.length > 1) {
    number /= 1000;
    prefixes.shift();
  }
  return `${prefixes[0] ? number.toPrecision(3) : Math.round(number)}${gap}${prefixes[0]}`;
}

/** @param {number | null} bytes */
export const byteRate = (bytes) => (bytes === null ? UNKNOWN : `${magnitude(bytes, "\u00a0")}B/s`);

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${Math.round(seconds)}\u00a0s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)}\u00a0min` : `${Math.round(seconds / 3600)}\u00a0h`;
}

/** With its day, unless that is today. @param {number} seconds Unix time. */
export function clockTime(seconds) {
  const time = new Date(1000 * seconds);
  const clock = time.toLocaleTimeString("en-GB");
  if (time.toDateString() === new Date().toDateString()) return clock;
  return `${time.toLocaleDateString("en-GB", { day: "numeric", month: "short" })} ${clock.slice(0, 5)}`;
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const withFullStop = (text) => text + (text.endsWith(".") ? "" : ".");

/** A name at its start keeps its case. @param {string} text */
export const sentence = (text) =>
  withFullStop(/^(?!ibscope|squeue)[a-z]+[ ,]/.test(text) ? capitalised(text) : text);

/** @param {string} text @returns {[string, string]} Its first sentence, and any others. */
export function firstSentence(text) {
  const [, first = text, rest = ""] = /^(.*?\.) ([A-Z].*)$/s.exec(text) ?? [];
  return [first, rest];
}

/** @type {Record<string, string | undefined>} */
const SPELLINGS = { qos: "QoS", guid: "GUID", pcie: "PCIe", sm: "subnet manager", vl: "VL", mtu: "MTU" };

/** @param {string} label Such as "subnet_manager". */
export const spaced = (label) =>
  label
    .split("_")
    .map((word) => SPELLINGS[word] ?? word)
    .join(" ");

/** @param {string} check */
export const checkWords = (check) => (check === "phy" ? "bit errors" : spaced(check));

/** "leaf2" comes before "leaf10". */
export const compareNames = new Intl.Collator("en", { numeric: true }).compare;

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/**
 * Cuts "MF0;leaf01:MQM8700/U1" down to "leaf01", but keeps a chassis's module, and takes the maker out of a
 * factory name. Display names stay distinct.
 * @param {string} text
 */
export const withShortNames = (text) =>
  text
    .replace(/MF0;([^:;]+):[\w-]+(\/[LS]\d+)?\/U1\b/g, (_, name, module = "") => name + module)
    .replace(
      / +Mellanox Technologies(?= \[[0-9a-f]{6,}\])|Mellanox Technologies (?=Aggregation Node \[)/g,
      "",
    );

/** @param {string} text A summary or advice from the exporter, which names checks as its flags do. */
export const plain = (text) =>
  withShortNames(text).replace(/Cannot check [a-z_, ]+:/g, (start) =>
    start.replace(/[a-z_]+(?=[,:])/g, checkWords),
  );

/** @param {{display_name: string}} node */
export const nameOf = (node) => withShortNames(node.display_name);

/**
 * An unnamed adapter is called after its switch port, which need not be said again beside that port.
 * @param {{display_name: string}} node
 */
export const peerName = (node) =>
  nameOf(node).replace(/^adapter on .* port \d+( \[[0-9a-f]{6,}\])$/s, "adapter$1");

/**
 * Parts a name before the end of its GUID, which must stay in view where the rest is cut.
 * @param {string} name
 */
export function splitName(name) {
  const [, start = name, end = ""] = /^(.*)( \[[0-9a-f]{6,}\])$/s.exec(name) ?? [];
  return { start, end };
}

/** @param {{display_name: string, port: number | null}} end */
export const portWords = (end) => (end.port ? `${nameOf(end)} port\u00a0${end.port}` : nameOf(end));

/**
 * @param {{display_name: string, port: number | null}} end
 * @param {{display_name: string} | null} peer
 */
export function linkWords(end, peer) {
  if (!peer) return portWords(end);
  // An unnamed adapter's own name says where its link leads.
  return peerName(end) === nameOf(end) ? `${portWords(end)} → ${peerName(peer)}` : nameOf(end);
}

/** @param {NodeId} node */
export const kindWords = (node) =>
  node.kind === "aggregation" ? "aggregation node" : [node.tier, node.kind].filter(Boolean).join(" ");
