// What the reader must know before trusting the page: how old its data is, and what is missing from it.

import { byId, html, show } from "./dom.js";
import { duration, listed, sentence, spaced, withShortNames } from "./words.js";

/** @import {Snapshot} from "./snapshot.js" */

/** What goes missing with a collector's results. @type {Record<string, string | undefined>} */
const WITHHELD = {
  perf: "Rates and stalls are",
  topology: "The map is",
  congestion: "Roots are",
  jobs: "Jobs are",
};

/** @param {Snapshot} snapshot */
const counterSource = ({ check, local }) => check.collectors[local ? "sysfs" : "perf"];

/** @param {Snapshot} snapshot */
function staleNotices({ check, local }) {
  return Object.entries(check.collectors).flatMap(([name, status]) => {
    // This host's ports are read on demand, so they age while only the fabric is asked about.
    if (status?.state !== "stale" || (name === "sysfs" && !local)) return [];
    const age = status.age_seconds === null ? "too" : duration(status.age_seconds);
    return [
      [
        "Stale data.",
        `The ${spaced(name)} collector's results are ${age} old. ${WITHHELD[name] ?? "They are"} withheld.`,
      ],
    ];
  });
}

/** One for each reason, however many collectors it stops. @param {Snapshot} snapshot */
function failureNotices({ check }) {
  const failing = Object.entries(check.collectors).flatMap(([name, status]) =>
    status?.state === "failing" ? [{ name, ...status }] : [],
  );
  return [...new Set(failing.map(({ error }) => error))].map((reason) => {
    const stopped = failing.filter(({ error }) => error === reason);
    const ages = stopped.flatMap(({ age_seconds }) => age_seconds ?? []);
    const history = ages.length
      ? `The last success was ${duration(Math.min(...ages))} ago.`
      : "There has been no success yet.";
    const names = listed(stopped.map(({ name }) => spaced(name)));
    if (check.file) return [`The file lacks some or all results of ${names}.`, sentence(reason ?? "")];
    return [
      `The ${names} ${stopped.length > 1 ? "collectors are" : "collector is"} failing.`,
      `${sentence(withShortNames(reason ?? ""))} ${history}`,
    ];
  });
}

/** @param {Snapshot} snapshot */
export const collectorNotices = (snapshot) => [...failureNotices(snapshot), ...staleNotices(snapshot)];

/** @param {Snapshot | undefined} snapshot @param {string} trouble */
export function showNotices(snapshot, trouble) {
  const notices = snapshot && !trouble ? collectorNotices(snapshot) : [];
  show(
    byId("notices"),
    notices.map(([lead, rest]) => html("p", { class: "notice" }, html("strong", {}, lead), ` ${rest}`)),
  );
}

/** @param {Snapshot | undefined} snapshot @param {string} trouble */
export function showFreshness(snapshot, trouble) {
  const file = snapshot?.check.file;
  if (file) {
    show(byId("freshness"), html("strong", { class: "file" }, file.summary));
    return;
  }
  const source = snapshot && counterSource(snapshot);
  const age = snapshot && source?.age_seconds;
  const live = !trouble && source?.state === "ok";
  let text = "No counters read";
  if (snapshot && typeof age === "number") {
    const since = Math.max(0, Date.now() - snapshot.time) / 1000;
    text = `${live ? "Live" : "Stale"} · counters read ${duration(age + since)} ago`;
  }
  show(byId("freshness"), html("span", { class: "pulse", "data-live": live }), text);
}
