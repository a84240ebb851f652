// Numbers and names as people read them.

export const UNKNOWN = "unknown";

/** @param {number} number @param {string} noun */
export function countOf(number, noun) {
  const plural = noun.endsWith("ch") ? "es" : "s";
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : plural}`;
}

/** @param {number | null} ratio */
export function percent(ratio) {
  if (ratio === null) return UNKNOWN;
  return ratio > 0.0001 && ratio < 0.01 ? "<1%" : `${Math.round(100 * ratio)}%`;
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

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} text */
export const sentence = (text) => capitalised(text) + (text.endsWith(".") ? "" : ".");

/** @param {string} label Such as "subnet_manager". */
export const spaced = (label) => label.replaceAll("_", " ").replace("qos", "QoS");

/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat("en-GB").format(items);

/**
 * Cuts "MF0;leaf01:MQM8700/U1" down to "leaf01", but keeps a chassis's module. Display names stay distinct.
 * @param {string} text
 */
export const withShortNames = (text) =>
  text.replace(/MF0;([^:;]+):[\w-]+(\/[LS]\d+)?\/U1\b/g, (_, name, module = "") => name + module);

/** @param {NodeId} node */
export const nameOf = (node) => withShortNames(node.display_name);

/**
 * Parts a name before the end of its GUID, which must stay in view where the rest is cut.
 * @param {string} name
 */
export function splitName(name) {
  const [, start = name, end = ""] = /^(.*)( \[[0-9a-f]{6,}\])$/s.exec(name) ?? [];
  return { start, end };
}

/** @param {End} end */
export const portWords = (end) => `${nameOf(end)} port ${end.port}`;

/** @param {NodeId} node */
export const kindWords = (node) =>
  node.kind === "aggregation" ? "aggregation node" : [node.tier, node.kind].filter(Boolean).join(" ");
