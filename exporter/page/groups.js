/**
 * Lists each item under every one of its keys, in the order given. A key that is null is passed over.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => (string | null)[]} keysOf
 */
export function groupBy(items, keysOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    for (const key of new Set(keysOf(item))) {
      if (key !== null) (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
    }
  }
  return groups;
}
