// Links to ports and jobs.

import { html, joined } from "./dom.js";
import { hrefOfPort, hrefOfSubject } from "./place.js";
import { nameOf } from "./words.js";

/** @import {Place} from "./place.js" */

const MOST_JOBS = 4;

/** @param {Place} place @param {End} end */
export function portLink(place, end) {
  // Most adapters have one port, whose number says nothing.
  const numbered = end.kind === "switch" || end.port !== 1;
  return html(
    "a",
    { href: hrefOfPort(place, end), title: `${end.name ?? ""} ${end.guid} port ${end.port}` },
    html("bdi", {}, nameOf(end)),
    numbered && ` port\u00a0${end.port}`,
  );
}

/**
 * Each job once.
 * @param {Place} place
 * @param {(Job[] | null)[]} lists
 */
export function jobLinks(place, lists) {
  const jobs = [...new Map(lists.flatMap((list) => list ?? []).map((job) => [job.id, job])).values()];
  const links = jobs
    .slice(0, MOST_JOBS)
    .map(({ id, name, user }) =>
      html(
        "a",
        { href: hrefOfSubject(place, { job: id }), title: user, "data-key": id },
        id,
        name && [" ", html("bdi", {}, name)],
      ),
    );
  return joined([...links, jobs.length > MOST_JOBS && `${jobs.length - MOST_JOBS} more`], ", ");
}
