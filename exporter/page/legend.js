// What the map's colours mean, and the marks that it has now.

import { byId, html, show } from "./dom.js";
import { shadeOf } from "./scale.js";

/** @import {Scale} from "./scale.js" */

const MARKS = [
  ["◆", "root"],
  ["!", "fault"],
  ["E", "errors"],
  ["✕", "unreachable"],
  ["–", "known fault"],
  ["?", "partly measured"],
];

/** @param {Scale | undefined} scale None without a map. */
export function showLegend(scale) {
  /** @param {string} selector */
  const onMap = (selector) => Boolean(byId("tiles").querySelector(selector));
  if (!scale) return show(byId("legend"));
  const shades = [0, ...scale.steps].map((step, index) =>
    html(
      "li",
      {},
      html("span", { "data-shade": shadeOf(scale, step) }),
      `${Math.round(100 * step)}${index === scale.steps.length ? "%+" : ""}`,
    ),
  );
  show(
    byId("legend"),
    html("div", { class: "ramp" }, html("span", {}, scale.meaning), html("ol", {}, shades)),
    html(
      "ul",
      {},
      onMap('[data-shade="unknown"]') && html("li", {}, html("span", { "data-shade": "unknown" }), "unknown"),
      MARKS.filter(([sign]) => onMap(`[data-sign="${sign}"]`)).map(([sign, meaning]) =>
        html("li", {}, html("span", { "data-sign": sign }, sign), meaning),
      ),
    ),
  );
}
