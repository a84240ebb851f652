// The roots of congestion, in plain words.

import { byId, html, joined, show } from "./dom.js";
import { jobLinks, portLink } from "./links.js";
import { hrefWith, portKey } from "./place.js";
import { unseenCongestion } from "./summary.js";
import { byteRate, countOf, percent, portWords, sentence, spaced, withShortNames } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

const MOST_VICTIMS_LISTED = 8;
const MOST_HOSTS_NAMED = 4;

/** @type {Record<string, string | undefined>} */
const CAUSES = {
  slow_receiver: "Slow receiver",
  receiver_link_full: "Receiver's link is full",
  oversubscribed: "Oversubscribed link",
  uneven_routing: "Uneven routing",
  degraded_link: "Degraded link",
  credit_loop: "Credit loop",
  unknown: "Cause unknown",
};

/** @param {Place} place @param {Root | Victim} port */
const hop = (place, port) => [
  portLink(place, port),
  ...(port.peer ? [" → ", portLink(place, port.peer)] : []),
];

/** @param {Root} root */
function figures({ evidence, lost_bytes_per_second: lost, victim_count, suspected_victim_count }) {
  const stalled = victim_count - suspected_victim_count;
  const known = [
    evidence.stall_ratio !== null && ["stalled", percent(evidence.stall_ratio)],
    evidence.utilisation_ratio !== null && ["busy", percent(evidence.utilisation_ratio)],
    evidence.utilisation_in_bursts_ratio !== null && [
      "in bursts",
      percent(evidence.utilisation_in_bursts_ratio),
    ],
    stalled > 0 && ["held up", countOf(stalled, "port")],
    lost !== null && ["lost", byteRate(lost)],
  ];
  return html(
    "dl",
    { class: "figures" },
    known.map((pair) => pair && html("div", {}, html("dt", {}, pair[0]), html("dd", {}, pair[1]))),
  );
}

/** @param {string} lead @param {ReturnType<typeof jobLinks>} links */
const namesLine = (lead, links) =>
  links.length > 0 && html("p", { class: "quiet", "data-key": lead }, lead, links);

/** @param {Place} place @param {Root} root */
function heldLines(place, { suspected, held_hosts: hosts, held_jobs: jobs }) {
  const names = hosts.slice(0, MOST_HOSTS_NAMED).map((host) => html("bdi", {}, host));
  const more = hosts.length > names.length && `${hosts.length - names.length} more`;
  return [
    namesLine(suspected ? "Hosts that wait: " : "Hosts held up: ", joined([...names, more], ", ")),
    namesLine(suspected ? "Their jobs: " : "Jobs held up: ", jobLinks(place, [jobs])),
  ];
}

/** @param {Place} place @param {Root} root */
function victimList(place, { victims, victim_count, held_hosts }) {
  const rows = victims
    .slice(0, MOST_VICTIMS_LISTED)
    .map((victim) =>
      html(
        "li",
        { "data-key": portKey(victim) },
        html("span", {}, hop(place, victim)),
        html("span", { class: "quiet" }, victim.suspected ? "suspected" : percent(victim.stall_ratio)),
      ),
    );
  const lit = victims.length < victim_count ? `the ${victims.length} worst` : "them all";
  const behind = victims.map((victim) => victim.jobs);
  return html(
    "div",
    { class: "victims" },
    html("h4", {}, victim_count ? "Waiting behind it" : "No other port is seen to wait behind it"),
    html("ul", {}, rows),
    victim_count > rows.length &&
      html(
        "p",
        { class: "quiet" },
        `And ${countOf(victim_count - rows.length, "other")}. The map shows ${lit}.`,
      ),
    held_hosts.length === 0 && namesLine("Jobs behind it: ", jobLinks(place, behind)),
  );
}

/** @param {Place} place @param {Root} root @param {Root | undefined} chosen */
function rootCard(place, root, chosen) {
  const key = portKey(root);
  const open = key === place.root;
  const cause = CAUSES[root.cause] ?? spaced(root.cause);
  const [, advice, caveats] = /^(.*?(?:\.(?= [A-Z])|$))(.*)/s.exec(withShortNames(root.advice)) ?? [];
  const toggle = {
    href: hrefWith(place, { root: open ? undefined : key }),
    "aria-expanded": String(open),
    "aria-label": `${cause} at ${portWords(root)}`,
  };
  return html(
    "article",
    { class: "root panel", "data-key": key, "data-chosen": open, "data-suspected": root.suspected },
    html(
      "h3",
      {},
      html("span", { class: "diamond", "aria-hidden": true }, root.suspected ? "◇" : "◆"),
      html("a", toggle, cause),
      !root.suspected && html("span", { class: "tag" }, root.pattern),
      !root.suspected && root.harm === "own_traffic" && html("span", { class: "tag" }, "own traffic"),
      !root.suspected &&
        root.harm === "other_jobs" &&
        html("span", { class: "tag", "data-tone": "warning" }, "hurts other jobs"),
      root.evidence.tick_rule_wrong && html("span", { class: "tag" }, "stall overstated"),
      root.fading && html("span", { class: "tag", title: "The last sweep did not show it." }, "fading"),
      html("span", { class: "hint", "aria-hidden": true }, open ? "Hide path" : "Show path"),
    ),
    html("p", { class: "hop" }, hop(place, root)),
    figures(root),
    html("p", { class: "advice" }, advice, open && html("span", { class: "quiet" }, caveats)),
    ...heldLines(place, root),
    namesLine("Jobs there: ", jobLinks(place, [root.jobs])),
    open && chosen && victimList(place, chosen),
  );
}

/** @param {Snapshot} snapshot @param {Place} place */
function rootList({ congestion, root: chosen, place: asked }, place) {
  /** @param {...import("./dom.js").Child} text */
  const remark = (...text) => html("p", { class: "remark" }, text);
  if (!congestion) return [remark("The congestion collector is off, so roots are not looked for.")];
  if (!congestion.data) return [remark(`Roots are unknown. ${sentence(congestion.error)}`)];

  const { roots: greatest, root_count, suspected_root_count } = congestion.data;
  const listed =
    chosen && !greatest.some((root) => portKey(root) === place.root) ? [...greatest, chosen] : greatest;
  /** @param {boolean} suspected @param {number} count */
  const cards = (suspected, count) => {
    const roots = listed.filter((root) => root.suspected === suspected);
    const more =
      count > roots.length && remark(`${countOf(count - roots.length, "lesser root")} not listed.`);
    return [...roots.map((root) => rootCard(place, root, chosen)), more];
  };
  const unseen = unseenCongestion(congestion.data);
  const gone = place.root && asked.root === place.root && !chosen;
  const dismiss = html("a", { href: hrefWith(place, { root: undefined }) }, "Dismiss");
  return [
    gone && remark(...joined(["The chosen port is not a root of congestion now.", dismiss], " ")),
    (root_count === suspected_root_count || unseen) &&
      remark(root_count === suspected_root_count && "No root of congestion is seen. ", unseen),
    ...cards(false, root_count - suspected_root_count),
    suspected_root_count > 0 &&
      html(
        "details",
        { class: "aside", open: chosen?.suspected },
        html("summary", {}, countOf(suspected_root_count, "suspected root")),
        html(
          "p",
          { class: "quiet" },
          "These rest on waits of unknown length, which heavy healthy traffic has too.",
        ),
        cards(true, suspected_root_count),
      ),
  ];
}

/** @param {Snapshot} snapshot @param {Place} place */
export function showRoots(snapshot, place) {
  show(byId("roots"), !snapshot.local && [html("h2", {}, "Congestion"), ...rootList(snapshot, place)]);
}
