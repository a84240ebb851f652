// The parts that several views of the detail pane share.

import { html, joined } from "./dom.js";
import { SIGNS } from "./kinds.js";
import { plain } from "./words.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Content
 * @property {string} title
 * @property {Child[]} [facts]
 * @property {(Child | Child[])[]} [body]
 */

/** @param {string} title @param {...(Child | Child[])} children */
export const section = (title, ...children) =>
  html("section", { "data-key": title }, html("h3", {}, title), ...children);

/** A line breaks between a link's ends before it breaks within a name. @param {string} text */
export const twoEnds = (text) =>
  joined(
    text.split(/(?<= →) /).map((end) => html("bdi", { class: "end" }, end)),
    " ",
  );

/** Each with its advice. @param {Finding[]} findings */
export function findingList(findings) {
  const items = findings.map(({ severity, summary, advice }, index) =>
    html(
      "li",
      {},
      html(
        "span",
        { class: "sign", "data-tone": severity, role: "img", "aria-label": severity },
        SIGNS[severity],
      ),
      html(
        "div",
        {},
        html("p", {}, plain(summary)),
        advice && advice !== findings[index + 1]?.advice && html("p", { class: "advice" }, plain(advice)),
      ),
    ),
  );
  return items.length > 0 && html("ul", { class: "findings" }, items);
}

/** @param {([string, string] | false)[]} pairs Name and value. */
export const figures = (pairs) =>
  html(
    "dl",
    { class: "figures" },
    pairs.map((pair) => pair && html("div", {}, html("dt", {}, pair[0]), html("dd", {}, pair[1]))),
  );

/** Asks for the other end of a path. @param {string} from */
export const pathForm = (from) =>
  html(
    "form",
    { class: "path-form", "data-key": from },
    html("input", { type: "hidden", name: "from", value: from }),
    html(
      "label",
      {},
      "Path to",
      html("input", {
        name: "to",
        required: "",
        placeholder: "host, GUID or LID",
        autocomplete: "off",
        spellcheck: "false",
        maxlength: 200,
      }),
    ),
    html("button", {}, "Show"),
  );
