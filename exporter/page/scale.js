// The two colour scales. Their colours are in theme.css.

/** @import {Place} from "./place.js" */

/**
 * @typedef {object} Scale
 * @property {string} name
 * @property {string} meaning
 * @property {string} adjective
 * @property {number[]} steps Where each shade after the first begins.
 * @property {"stall_ratio" | "utilisation_ratio"} field
 */

/** @type {Scale} */
export const STALL = {
  name: "stall",
  meaning: "Time spent waiting, worst port",
  adjective: "stalled",
  steps: [0.01, 0.05, 0.15, 0.3, 0.5],
  field: "stall_ratio",
};

/** @type {Scale} */
export const UTILISATION = {
  name: "utilisation",
  meaning: "Capacity in use, busiest port",
  adjective: "busy",
  steps: [0.1, 0.3, 0.5, 0.7, 0.85],
  field: "utilisation_ratio",
};

/** @param {Place} place */
export const scaleAt = (place) => (place.colour === UTILISATION.name ? UTILISATION : STALL);

/**
 * The value of `data-shade`.
 * @param {Scale} scale
 * @param {number | null} ratio
 */
export const shadeOf = (scale, ratio) =>
  ratio === null ? "unknown" : `${scale.name}-${scale.steps.filter((step) => ratio >= step).length}`;

/**
 * Of the link's two directions, the greater one that is known.
 * @param {Scale} scale
 * @param {Link} link
 */
export function linkRatio(scale, link) {
  const known = link.ends.flatMap((end) => end[scale.field] ?? []);
  return known.length ? Math.max(...known) : null;
}
