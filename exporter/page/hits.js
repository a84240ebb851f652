// Turns the exporter's answer to a search into the choices under the search box.

import { subjectAt } from "./place.js";
import { duration, kindWords, nameOf, portWords } from "./words.js";

/** @typedef {{title: string, about: string, subject: import("./place.js").Place, exact: boolean}} Hit */

const MOST_HITS = { nodes: 8, ports: 4, jobs: 4 };
const JOB_WORD = /^job(?:id)?[ #:=]+/i;
const FOUND_BY = { lid: "has that LID", number: "link", serial: "has that serial" };

/**
 * A host's adapters come as one, if its name was typed.
 * @param {SearchAnswer["nodes"]} nodes
 * @param {string} text
 * @returns {Hit[]}
 */
function nodeHits(nodes, text) {
  return nodes.flatMap((node) => {
    const { guid, host, exact } = node;
    const named = host && (exact || host.toLowerCase().includes(text.toLowerCase()));
    const adapters = named ? nodes.filter((other) => other.host === host) : [];
    /** @type {Hit} */
    const hit =
      host && adapters.length > 1
        ? { title: host, about: "host", subject: { host }, exact }
        : { title: nameOf(node), about: `${kindWords(node)} ${guid}`, subject: { node: guid }, exact };
    return adapters.indexOf(node) > 0 ? [] : [hit];
  });
}

/** What the text asks for outright, although the exporter may not know it. @param {string} text @returns {Hit[]} */
function literalHits(text) {
  const [, from, to] = /^(?:from +)?(.+?)(?: +to +| *(?:->|→) *)(.+)$/i.exec(text) ?? [];
  if (from && to) return [{ title: `${from} → ${to}`, about: "path", subject: { from, to }, exact: false }];
  const job = text.replace(JOB_WORD, "");
  return job !== text && /^\S*\d\S*$/.test(job)
    ? [{ title: `Job ${job}`, about: "not listed as running", subject: { job }, exact: false }]
    : [];
}

/** @param {SearchAnswer} answer */
function nothingWords({ jobs, collectors, file }) {
  if (!jobs) return "No node matches, and jobs are not known.";
  return file
    ? "Nothing matches."
    : `Nothing matches. Jobs were last listed ${duration(collectors.jobs?.age_seconds ?? 0)} ago.`;
}

/** @param {SearchAnswer} answer @param {string} text @returns {[Hit[], string]} With a note. */
export function hitsIn(answer, text) {
  const { nodes, node_count, ports, jobs } = answer;
  const places = nodeHits(nodes, text);
  const ends = ports.map((end) => ({
    title: portWords(end),
    about: FOUND_BY[end.found_by],
    subject: subjectAt(end),
    exact: true,
  }));
  const running = (jobs ?? []).map(({ id, name, user, exact }) => ({
    title: `Job ${id}`,
    about: [name, user].filter(Boolean).join(" · "),
    subject: { job: id },
    exact,
  }));
  // An array's id stands for all of its tasks.
  const whole = text.replace(JOB_WORD, "");
  if (jobs?.some(({ id }) => id !== whole && id.split(/[_+]/)[0] === whole)) {
    running.unshift({
      title: `Job ${whole}`,
      about: "all its parts",
      subject: { job: whole },
      exact: true,
    });
  }
  // A bare number is more often a name or a job than a LID.
  const best = [
    ...places.slice(0, MOST_HITS.nodes),
    ...running.slice(0, MOST_HITS.jobs),
    ...ends.slice(0, MOST_HITS.ports),
  ];
  const more = best.length < places.length + running.length + ends.length || node_count > nodes.length;
  best.sort((a, b) => Number(b.exact) - Number(a.exact));
  // Job 81 is not job 812, although its id starts so.
  const hits = best[0]?.exact ? best : [...literalHits(text), ...best];
  return [hits, hits.length === 0 ? nothingWords(answer) : more ? "There are more. Keep typing." : ""];
}
