// One link: both of its ends side by side, as far as the collectors know them.

import { html, joined, remark } from "./dom.js";
import { eventSection } from "./events.js";
import { isRoot, labelOf } from "./kinds.js";
import { jobsFact, nodeLink } from "./links.js";
import { findingList, section } from "./parts.js";
import { hrefOfOnly, portKey } from "./place.js";
import { gauge, rateWords, rowsOf } from "./port_table.js";
import { STALL, UTILISATION } from "./scale.js";
import { findingsByPort, tagList, tagsOf } from "./tags.js";
import {
  UNKNOWN,
  byteRate,
  firstSentence,
  linkWords,
  listed,
  nameOf,
  peerName,
  plain,
  sentence,
  spaced,
} from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Place} from "./place.js" */
/** @import {Snapshot} from "./snapshot.js" */

/** @typedef {End & Partial<Port>} LinkEnd */
/** @typedef {[string, (end: LinkEnd) => Child | Child[]]} Line A name, and what one end has there. */

const DARK_WATTS = 2e-7;

/** @param {number} number */
const exponential = (number) => number.toExponential(1).replace(".0e", "e").replace("+", "");

/** @param {number} watts */
const dbm = (watts) =>
  watts < DARK_WATTS ? "dark" : (10 * Math.log10(1000 * watts)).toFixed(1).replace("-", "−");

/** @param {Light | null | undefined} light */
function lanes(light) {
  const { lanes_watts = [], low_limit_watts: low = null, high_limit_watts: high = null } = light ?? {};
  const levels = lanes_watts.map((watts, lane) => {
    const past =
      low !== null && watts < low
        ? `below ${dbm(low)}`
        : high !== null && watts > high && `above ${dbm(high)}`;
    const title = `Lane ${lane}${past ? `, ${past} dBm` : ""}`;
    return html(past ? "mark" : "span", { title, "data-tone": past && "warning" }, dbm(watts));
  });
  return joined(levels, " ");
}

/** @param {"raw" | "effective" | "symbol"} stage @returns {Line[1]} */
const bitErrors =
  (stage) =>
  ({ phy }) => {
    const rate = phy?.[`${stage}_ber`] ?? null;
    // Without the number of bits, a rate of 0 would claim more than was seen.
    return rate === 0 && phy?.bits
      ? `none in ${exponential(phy.bits)} bits`
      : rate !== null && rate > 0 && exponential(rate);
  };

/** @param {LinkEnd} end */
function errorTotals({ errors, rising_errors }) {
  if (!errors) return undefined;
  const lines = Object.entries(errors).map(([name, total]) =>
    html(
      "p",
      {},
      `${spaced(name)} ${BigInt(total).toLocaleString("en")} `,
      rising_errors?.[name] &&
        html(
          "mark",
          { "data-tone": "note", title: "The latest rise" },
          `+${BigInt(rising_errors[name]).toLocaleString("en")}`,
        ),
    ),
  );
  return lines.length ? lines : "none";
}

/** @param {CableModule | null | undefined} module */
const cableWords = (module) =>
  module &&
  [module.length_meters !== null && `${module.length_meters}\u00a0m`, module.kind && spaced(module.kind)]
    .filter(Boolean)
    .join(" ");

/** @type {Line[]} */
const PLACE_LINES = [
  ["Port", ({ port }) => String(port)],
  ["Panel label", ({ panel }) => panel],
  ["LID", ({ lid }) => lid?.toString()],
  ["Sending", ({ transmit_bytes_per_second: bytes }) => typeof bytes === "number" && byteRate(bytes)],
];

/** @type {Line[]} */
const HEALTH_LINES = [
  ["Errors in all", errorTotals],
  ["Raw BER", bitErrors("raw")],
  ["Effective BER", bitErrors("effective")],
  ["Symbol BER", bitErrors("symbol")],
  ["FEC", ({ phy }) => phy?.fec],
  ["Last drop", ({ phy }) => phy?.last_down_reason],
  ["Light in, dBm", ({ module }) => lanes(module?.receive_power)],
  ["Light out, dBm", ({ module }) => lanes(module?.transmit_power)],
  [
    "Temperature",
    ({ module }) =>
      typeof module?.temperature_celsius === "number" && `${Math.round(module.temperature_celsius)}\u00a0°C`,
  ],
  ["Serial", ({ module }) => module?.serial && html("code", {}, module.serial)],
  ["Serial before", ({ module }) => module?.previous_serial && html("code", {}, module.previous_serial)],
  ["Part", ({ module }) => [module?.vendor, module?.part_number].filter(Boolean).join(" ")],
  ["Cable", ({ module }) => cableWords(module)],
];

/** Leaves out the lines of which neither end knows anything. @param {Line[]} lines @param {LinkEnd[]} ends */
const linesOf = (lines, ends) =>
  lines.flatMap(([name, valueOf]) => {
    const values = ends.map((end) => [valueOf(end)].flat().filter(Boolean));
    const cells = values.map((value) =>
      html("td", { class: value.length === 0 && "quiet" }, value.length ? value : "–"),
    );
    return values.flat().length
      ? html("tr", { "data-key": name }, html("th", { scope: "row" }, name), cells)
      : [];
  });

/** @param {LinkEnd[]} ends @param {Place} place */
function endTable(ends, place) {
  const names = ends.map((end) =>
    html("th", { scope: "col" }, nodeLink(place, end, ends.length > 1 ? peerName(end) : nameOf(end))),
  );
  const gauges = [UTILISATION, STALL].map((scale) =>
    html(
      "tr",
      { "data-key": scale.name },
      html("th", { scope: "row" }, scale === STALL ? "Stalled" : "Busy"),
      ends.map((end) => gauge(scale, end)),
    ),
  );
  return html(
    "table",
    { class: "ends" },
    html("thead", {}, html("tr", {}, html("td"), names)),
    html("tbody", {}, linesOf(PLACE_LINES, ends), gauges, linesOf(HEALTH_LINES, ends)),
  );
}

/** @param {CheckAnswer} check */
function unreadRemark({ collectors, file }) {
  const off = [
    ["phy", "bit errors"],
    ["cables", "light and serials"],
  ].filter(([name]) => !collectors[name]);
  if (off.length === 0) return undefined;
  if (file) return remark(`The file has no ${off.map(([, what]) => what).join(", ")}.`);
  return remark(`Turn on ${listed(off.map(([name, what]) => `--collector.${name} for ${what}`))}.`);
}

/** @param {Snapshot} snapshot @param {Place} place @returns {import("./parts.js").Content} */
export function linkView(snapshot, place) {
  const { check, details, congestion } = snapshot;
  const all = details?.ports?.data?.ports ?? [];
  const port =
    all.find((end) => portKey(end) === `${place.node}:${place.port}`) ??
    all.find((end) => end.kind !== "switch");
  const byPort = findingsByPort(check.findings);
  const findings = (byPort.get(port ? portKey(port) : `${place.node}:${place.port}`) ?? []).filter(
    (finding) => !isRoot(finding),
  );
  if (!port) {
    const why =
      details?.ports && (details.ports.error ?? `no link is seen at port ${place.port} of ${place.node}`);
    return { title: "Link", body: [findingList(findings), why && remark(sentence(why))] };
  }
  const [{ far }] = rowsOf([port], all);
  const ends = port.peer ? [port, far ?? port.peer] : [port];
  const roots = (congestion?.data?.roots ?? []).filter((root) =>
    ends.some((end) => portKey(end) === portKey(root)),
  );

  // The table says most of what follows a finding's first sentence, and says it sooner.
  const parted = findings.map((finding) => {
    const [summary, rest] = firstSentence(finding.summary);
    return { ...finding, summary, evidence: rest };
  });
  const evidence = parted.flatMap((finding) =>
    finding.evidence ? html("p", {}, plain(finding.evidence)) : [],
  );
  return {
    title: linkWords(port, port.peer),
    facts: [
      `Link, ${rateWords(port) || (port.up === false ? "no rate" : `rate ${UNKNOWN}`)}`,
      jobsFact(place, [port]),
      ...roots.map((root) =>
        html("a", { href: hrefOfOnly(place, { root: portKey(root) }) }, `◆ ${labelOf(root.cause)}`),
      ),
      tagList(tagsOf(port, far, byPort).filter(({ tone, about }) => tone !== "root" && about !== "rise")),
    ],
    body: [
      findingList(parted),
      endTable(ends, place),
      unreadRemark(check),
      evidence.length > 0 && section("Evidence", evidence),
      eventSection(snapshot, place),
    ],
  };
}
