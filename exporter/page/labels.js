// The names on the tiles of one row. They may be shortened, but never so that two become alike.

import { splitName } from "./words.js";

const MOST_CHARACTERS = 24;

/** @param {string} name Each word keeps the mark after it. */
export const wordsOf = (name) => name.split(/(?<=[-_ ./])/);

/** How many words at the start are the same in all, leaving at least one. @param {string[][]} lists */
function sharedWords(lists) {
  let count = 0;
  while (lists.every((words) => count < words.length - 1 && words[count] === lists[0][count])) count += 1;
  return count;
}

/** @param {string[]} names @returns {string[]} */
export function labelsOf(names) {
  const own = names.filter((name) => !splitName(name).end);
  const long = own.length > 1 && own.some((name) => name.length > MOST_CHARACTERS);
  const head = long ? sharedWords(own.map(wordsOf)) : 0;
  const tail = long ? sharedWords(own.map((name) => wordsOf(name).slice(head).reverse())) : 0;
  return names.map((name) => {
    const { start, end } = splitName(name);
    // The end of the GUID tells these apart.
    if (end)
      return name.length > MOST_CHARACTERS
        ? `${start.slice(0, Math.max(1, MOST_CHARACTERS - end.length - 1)).trimEnd()}…${end}`
        : name;
    const kept = wordsOf(name).slice(head, -tail || undefined);
    return (head ? "…" : "") + kept.join("") + (tail ? "…" : "");
  });
}
