// Keeps rows where the reader last saw them, although the figures that rank them change with every sweep.

// A row's weight must grow or shrink by this factor before the row moves.
const WEIGHT_SLACK = 2;

/**
 * @typedef {object} Standing
 * @property {string} key
 * @property {number} rank The lowest comes first, at once.
 * @property {number} [weight] Within a rank the greatest comes first, and then the row that was seen first.
 */

/** Returns a function that sorts one list again and again. */
export function steadyOrder() {
  /** @type {Map<string, {weight: number, arrival: number}>} */
  let seen = new Map();
  let arrivals = 0;
  let listed = "";
  /**
   * @template {Standing} T
   * @param {T[]} rows
   * @param {string} subject Another subject starts a new list.
   * @param {boolean} [inUse] The reader is at the list, so weights stay as they were.
   */
  return (rows, subject, inUse = false) => {
    const before = subject === listed ? seen : new Map();
    const standings = rows.map((row) => {
      const { key, weight = 0 } = row;
      const last = before.get(key) ?? { weight, arrival: arrivals++ };
      const far = weight > last.weight * WEIGHT_SLACK || weight < last.weight / WEIGHT_SLACK;
      return { row, weight: far && !inUse ? weight : last.weight, arrival: last.arrival };
    });
    seen = new Map(standings.map((standing) => [standing.row.key, standing]));
    listed = subject;
    standings.sort((a, b) => a.row.rank - b.row.rank || b.weight - a.weight || a.arrival - b.arrival);
    return standings.map(({ row }) => row);
  };
}
