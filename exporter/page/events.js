// What has changed lately, in the fabric or at the chosen subject.

import { html, remark } from "./dom.js";
import { section } from "./parts.js";
import { hrefOfSubject, portKey, subjectAt } from "./place.js";
import { ROVING } from "./roving.js";
import { clockTime, countOf, listed, plain, sentence, spaced } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

const MOST_OF_A_SUBJECT = 8;

/** @type {Record<string, string | undefined>} */
const TONES = {
  link_up: "ok",
  root_ended: "ok",
  sm_started: "ok",
  root_begun: "root",
  cable_replaced: "note",
};

/** @param {FabricEvent} event @param {Place} place */
function eventRow({ id, kind, summary, last_timestamp_seconds: time, end_count, ends }, place) {
  const content = [html("time", {}, clockTime(time)), html("span", {}, plain(summary))];
  const href = end_count > 0 && end_count <= 2 && hrefOfSubject(place, subjectAt(ends[0]));
  return html(
    "li",
    { "data-key": id, "data-tone": TONES[kind] ?? "warning" },
    html(href ? "a" : "p", { href }, content),
  );
}

/** An empty list must not pass for a quiet time that was not watched. @param {EventsAnswer} answer */
function limitsOf({ known_since_timestamp_seconds: since, blind_spots }) {
  const blind = [
    ...new Set(
      blind_spots
        .filter((spot) => spot.until_timestamp_seconds === null)
        .map(({ collector }) => spaced(collector)),
    ),
  ];
  return (
    `Watched since ${clockTime(since)}.` +
    (blind.length ? ` Changes in ${listed(blind)} are not seen now.` : "")
  );
}

/** @param {EventsAnswer} answer @param {FabricEvent[]} events @param {number} count @param {Place} place */
const eventList = (answer, events, count, place) => [
  events.length > 0 &&
    html(
      "ul",
      { class: "events", ...ROVING },
      events.map((event) => eventRow(event, place)),
    ),
  remark(
    count === 0 && "None. ",
    count > events.length && `And ${countOf(count - events.length, "earlier change")}. `,
    limitsOf(answer),
  ),
];

/** @param {Snapshot} snapshot @param {Place} place @returns {import("./parts.js").Content} */
export function fabricView({ details }, place) {
  const { data, error } = details?.events ?? {};
  return {
    title: "Recent changes",
    body: [
      data && eventList(data, data.events, data.event_count, place),
      error && remark(`They are not known. ${sentence(error)}`),
    ],
  };
}

/** Nothing without the collector. @param {Snapshot} snapshot @param {Place} place */
export function eventSection({ details }, place) {
  const answer = details?.events?.data;
  if (!answer) return undefined;
  const ofLink = place.node && place.port;
  const events = ofLink
    ? answer.events.filter(({ ends }) =>
        ends.some((end) => !end.port || portKey(end) === `${place.node}:${place.port}`),
      )
    : answer.events;
  // The latest of a switch's events may all be of its other links.
  if (ofLink && events.length === 0 && answer.event_count > answer.events.length) return undefined;
  const count = ofLink ? events.length : answer.event_count;
  return section("Recent changes", eventList(answer, events.slice(0, MOST_OF_A_SUBJECT), count, place));
}
