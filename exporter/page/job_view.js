// A running job: the hosts that the fabric does not know, the roots that hold it up, and its links.

import { html, joined, remark } from "./dom.js";
import { eventSection } from "./events.js";
import { isFault, labelOf } from "./kinds.js";
import { firstFew, hopLinks } from "./links.js";
import { hrefOfOnly, hrefOfSubject, hrefWith, portKey, subjectOf } from "./place.js";
import { portTable } from "./port_table.js";
import { groupsOf, problemsIn } from "./problems.js";
import { JOB_LINKS_ON_A_PAGE, pageAt } from "./snapshot.js";
import { countOf, duration, portWords, sentence } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

const MOST = { hosts: 12, problems: 4 };

/** @param {JobAnswer} job */
function unmatchedNotice({
  host_count,
  unmatched_hosts: hosts,
  similar_adapter_name: similar,
  hostless_adapter_count: hostless,
}) {
  if (hosts.length === 0) return undefined;
  const all = hosts.length === host_count;
  const lead = all
    ? "None of its hosts is"
    : `${hosts.length.toLocaleString("en")} of its ${countOf(host_count, "host")} ${hosts.length > 1 ? "are" : "is"} not`;
  const pattern = html("code", {}, "--collector.topology.host-pattern");
  const advice = similar
    ? [
        "An adapter is called “",
        html("bdi", {}, similar),
        "”. If it is this host's, set ",
        pattern,
        " to pick the scheduler's name from that.",
      ]
    : [
        hostless > 0 &&
          `${countOf(hostless, "adapter")} ${hostless > 1 ? "name" : "names"} no host: run rdma-ndd there. `,
        "If the scheduler spells hosts otherwise, set ",
        pattern,
        ". Otherwise check the links.",
      ];
  return html(
    "div",
    { class: "notice" },
    html(
      "p",
      {},
      html("strong", {}, `${lead} found in this fabric: `),
      firstFew(
        hosts.map((host) => html("bdi", {}, host)),
        MOST.hosts,
      ),
      ".",
    ),
    html("p", {}, advice),
  );
}

/** What its own links would not show, or not on this page. @param {Snapshot} snapshot @param {JobAnswer} job @param {Place} place */
function troubles(snapshot, job, place) {
  const ids = new Set(job.jobs.map(({ id }) => id));
  /** @param {Job[] | null} jobs */
  const hasJob = (jobs) => jobs?.some(({ id }) => ids.has(id));
  /** @param {(root: Root) => Job[] | null} jobsOf */
  const rootLinks = (jobsOf) =>
    (snapshot.congestion?.data?.roots ?? [])
      .filter((root) => !root.suspected && hasJob(jobsOf(root)))
      .sort((a, b) => portKey(a).localeCompare(portKey(b)))
      .map((root) =>
        html(
          "a",
          { href: hrefOfOnly(place, { root: portKey(root) }), "data-key": portKey(root) },
          portWords(root),
        ),
      );
  const listed = new Set(job.links.flatMap(({ ends }) => ends.map(portKey)));
  const nodes = new Set(job.node_guids);
  /** @param {Finding} finding */
  const concerns = ({ jobs, severity, guid, port }) =>
    hasJob(jobs) || (severity === "critical" && !port && nodes.has(guid ?? ""));
  const elsewhere = problemsIn(snapshot).filter(
    ({ finding }) => finding && isFault(finding) && concerns(finding) && !listed.has(portKey(finding)),
  );
  /** @param {string} lead @param {Element[]} links */
  const line = (lead, links) =>
    links.length > 0 && html("p", { "data-key": lead }, lead, firstFew(links, MOST.problems));
  const lines = [
    ...groupsOf(elsewhere).map(({ kind, problems }) =>
      line(
        `${labelOf(kind)}: `,
        problems.map(({ subject, near, where }) =>
          html("a", { href: hrefOfSubject(place, subject) }, near ?? where),
        ),
      ),
    ),
    line(
      "◆ Held up at ",
      rootLinks((root) => root.held_jobs),
    ),
    line(
      "◆ May be held up at ",
      rootLinks((root) => root.possible_jobs),
    ),
  ];
  return lines.some(Boolean) && html("div", { class: "remark" }, lines);
}

/** @param {JobAnswer} job @param {Place} place */
function pager({ link_count, links }, place) {
  const [page, pages] = [pageAt(place), Math.ceil(link_count / JOB_LINKS_ON_A_PAGE)];
  if (pages <= 1 && page === 1) return undefined;
  const before = (page - 1) * JOB_LINKS_ON_A_PAGE;
  /** @param {string} words @param {number} number */
  const to = (words, number) =>
    html(
      "a",
      { href: hrefWith(place, { page: number > 1 ? String(number) : undefined }), "data-key": words },
      words,
    );
  const range = [before + 1, before + links.length, link_count].map((number) => number.toLocaleString("en"));
  return html(
    "nav",
    { class: "remark", "aria-label": "Pages of links" },
    joined([
      links.length
        ? `Links ${range[0]} to ${range[1]} of ${range[2]}, faults first`
        : "There is no such page",
      page > 1 && to("Previous", Math.min(page - 1, pages)),
      page < pages && to("Next", page + 1),
    ]),
  );
}

/** @param {Snapshot} snapshot @param {Place} place @returns {import("./parts.js").Content} */
export function jobView(snapshot, place) {
  const title = `Job ${place.job}`;
  const { check, details } = snapshot;
  const { data: job, error } = details?.job ?? {};
  if (!job) return { title, body: [error && remark(`It cannot be shown. ${sentence(error)}`)] };
  if (job.jobs.length === 0) {
    const age = duration(check.collectors.jobs?.age_seconds ?? 0);
    const why = check.file
      ? ["The file has no such job."]
      : [
          `It was not running ${age} ago, when jobs were last listed. If it has just started, it will appear here. If it has ended, ask `,
          html("code", {}, "ibscope job"),
          ".",
        ];
    return {
      title,
      body: [remark(why), details?.events?.data?.event_count ? eventSection(snapshot, place) : undefined],
    };
  }
  const fields = /** @type {const} */ (["name", "user", "account", "partition"]).map(
    (field) => job.jobs[0][field] && html("span", {}, `${field} `, html("bdi", {}, job.jobs[0][field])),
  );
  const links = joined(
    [
      countOf(job.link_count, "link"),
      job.down_link_count > 0 && `${job.down_link_count} down`,
      job.unreachable_link_count > 0 && `${job.unreachable_link_count} unreachable`,
    ],
    ", ",
  ).join("");
  const rows = job.links.map(({ ends: [port, far] }) => ({ port, far }));
  return {
    title,
    facts: [
      ...fields,
      job.jobs.length > 1 && countOf(job.jobs.length, "part"),
      countOf(job.host_count, "host"),
      links,
    ],
    body: [
      unmatchedNotice(job),
      troubles(snapshot, job, place),
      pager(job, place),
      rows.length > 0 &&
        portTable(rows, {
          findings: check.findings,
          describe: (port) => hopLinks(place, port),
          subject: subjectOf(place),
        }),
      eventSection(snapshot, place),
    ],
  };
}
