// The way from one host to another, hop by hop.

import { html, remark } from "./dom.js";
import { hopLinks } from "./links.js";
import { steadyOrder } from "./order.js";
import { section } from "./parts.js";
import { hrefOfSubject, hrefWith, subjectOf } from "./place.js";
import { portTable } from "./port_table.js";
import { ROVING } from "./roving.js";
import { findingsByPort, tagList, tagsOf } from "./tags.js";
import { countOf, duration, nameOf, plain, sentence, spaced, withFullStop } from "./words.js";

/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

const TONES = ["critical", "warning", "root", "victim"];

const inOrder = steadyOrder();

/** @param {Path} path */
const hopRows = ({ hops }) =>
  hops.map((port) => ({
    port,
    far: { rising_errors: port.peer_rising_errors, known_faults: port.known_faults },
  }));

/**
 * One for each pair of the ends' ports. The worst comes first when the path is opened, and they stay in that order.
 * @param {Snapshot} snapshot
 * @param {Place} place
 */
export function pairsIn({ details, check }, place) {
  if (!details?.path?.data) return { pairs: [] };
  const byPort = findingsByPort(check.findings);
  const judged = details.path.data.paths.map((path) => {
    const tags = hopRows(path).flatMap(({ port, far }) => tagsOf(port, far, byPort));
    if (path.outcome !== "arrives") tags.unshift({ text: spaced(path.outcome), tone: "critical" });
    const worst = TONES.flatMap((tone) => tags.filter((tag) => tag.tone === tone)).at(0);
    return {
      key: `${path.from.lid}-${path.to.lid}`,
      rank: 0,
      path,
      worst,
      gravity: worst ? TONES.indexOf(worst.tone) : TONES.length,
    };
  });
  const pairs = inOrder(
    judged.sort((a, b) => a.gravity - b.gravity),
    subjectOf(place),
  );
  return { pairs, chosen: pairs.find(({ key }) => key === place.pair) ?? pairs.at(0) };
}

/** @param {Path} path @param {boolean} brief Leaves out the hosts' names, which all pairs share. */
const endsWords = ({ from, to }, brief = false) =>
  [from, to]
    .map((end) => {
      const name =
        brief && end.host && nameOf(end).startsWith(`${end.host} `)
          ? nameOf(end).slice(end.host.length + 1)
          : nameOf(end);
      return name + (end.port && end.port > 1 ? ` port\u00a0${end.port}` : "");
    })
    .join(" → ");

/** @param {Snapshot} snapshot @param {Place} place @returns {import("./parts.js").Content} */
export function pathView(snapshot, place) {
  const { data, error } = snapshot.details?.path ?? {};
  const { pairs, chosen } = pairsIn(snapshot, place);
  if (!data || !chosen) {
    return {
      title: `${place.from} → ${place.to}`,
      facts: ["Path"],
      body: [error && remark(`There is no path to show. ${sentence(plain(error))}`)],
    };
  }
  const { path } = chosen;
  const { tables } = data;
  const choices = pairs.map(({ key, path: other, worst }) =>
    html(
      "li",
      { "data-key": key },
      html(
        "a",
        { href: hrefWith(place, { pair: key }), "aria-current": key === chosen.key && "true" },
        endsWords(other, true),
      ),
      tagList([worst ?? false]),
    ),
  );
  const age = snapshot.check.file ? "" : `, ${duration(tables.age_seconds)} old`;
  return {
    title: endsWords(path),
    facts: [
      `Path of ${countOf(path.hops.length, "hop")}`,
      `tables from ${tables.source === "dump" ? "a dump" : "the fabric"}${age}`,
      html(
        "a",
        {
          href: hrefOfSubject(place, {
            from: place.to,
            to: place.from,
            pair: `${path.to.lid}-${path.from.lid}`,
          }),
        },
        "The\u00a0way\u00a0back",
      ),
    ],
    body: [
      [path.problem, tables.mismatch].map(
        (text) => text && html("p", { class: "notice" }, withFullStop(plain(text))),
      ),
      path.adaptive_routing === true &&
        remark("Adaptive routing is on, so packets may leave this static path."),
      portTable(hopRows(path), {
        findings: snapshot.check.findings,
        describe: (port) => hopLinks(place, port),
        oneWay: true,
      }),
      pairs.length > 1 &&
        section(
          `${countOf(pairs.length, "pair")} of ports, the worst first`,
          html("ul", { class: "shares", ...ROVING }, choices),
        ),
    ],
  };
}
