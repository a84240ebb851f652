// Puts query results through Grafana's own transformations, overrides and formatting.
// Reads a request on each line of standard input, and answers each on a line.

import { createRequire } from "node:module";
import { createInterface } from "node:readline";

/** Before 20.19, Node cannot require an ES module, so each that the package needs is imported for it. */
async function requireWithModules(name) {
  const require = createRequire(import.meta.url);
  for (;;) {
    try {
      return require(name);
    } catch (error) {
      const path = error.code === "ERR_REQUIRE_ESM" && /ES Module (.+?\.m?js) /.exec(error.message)?.[1];
      if (!path || require.cache[path]) throw error;
      require.cache[path] = { exports: await import(path), loaded: true };
    }
  }
}

// @grafana/data is written for browsers. It wants `navigator` while it loads, and `window` only afterwards.
globalThis.navigator ??= { userAgent: "", language: "en-US", languages: ["en-US"] };
const grafana = await requireWithModules("@grafana/data");
globalThis.window = globalThis;

// Grafana's application fills these two registries.
grafana.standardTransformersRegistry.setInit(() =>
  Object.entries(grafana.standardTransformers)
    .filter(([name]) => name !== "seriesToColumnsTransformer")
    .map(([, transformer]) => ({ id: transformer.id, transformation: async () => transformer })),
);
const standard = ["unit", "decimals", "min", "noValue", "thresholds", "mappings", "links", "color"];
const custom = ["hidden", "width", "align", "cellOptions"];
const fieldConfigRegistry = new grafana.FieldConfigOptionsRegistry(() =>
  [
    ...standard.map((path) => ({ id: path, path })),
    ...custom.map((path) => ({ id: `custom.${path}`, path, isCustom: true })),
  ].map((item) => ({ ...item, process: (value) => structuredClone(value), shouldApply: () => true })),
);
const theme = grafana.createTheme();

/** Fills in what a link takes from the clicked cell or line, and leaves the dashboard's variables. */
function replaceVariables(text, scope) {
  const { frame, field, rowIndex } = scope.__dataContext.value;
  return text.replace(/\$\{__(data\.fields|field\.labels|field)\.(\w+):percentencode\}/g, (_, kind, key) => {
    const sources = {
      "data.fields": grafana.getFieldDisplayValuesProxy({ frame, rowIndex }),
      "field.labels": field.labels ?? {},
      field,
    };
    return encodeURIComponent(String(sources[kind][key] ?? ""));
  });
}

function transformed(transformations, frames) {
  for (const { id } of transformations) grafana.standardTransformersRegistry.get(id);
  return new Promise((next, error) => {
    grafana.transformDataFrame(transformations, frames).subscribe({ next, error });
  });
}

function shown(field, frame, frames) {
  return {
    name: field.name,
    title: grafana.getFieldDisplayName(field, frame, frames),
    hidden: field.config.custom?.hidden ?? false,
    cells: Array.from({ length: frame.length }, (_, valueRowIndex) => {
      const value = field.values[valueRowIndex];
      const display = field.display(value);
      const link = field.getLinks({ valueRowIndex })[0]?.href;
      return { value: value ?? null, text: grafana.formattedValueToString(display), link };
    }),
  };
}

async function render({ panel, frames }) {
  for (const field of frames.flatMap((frame) => frame.fields)) {
    if (field.type === "number") field.values = field.values.map(Number);
  }
  const data = await transformed(panel.transformations ?? [], frames);
  const { fieldConfig } = panel;
  for (const { id } of fieldConfig.overrides.flatMap((rule) => rule.properties)) fieldConfigRegistry.get(id);
  const styled = grafana.applyFieldOverrides({
    data,
    fieldConfig,
    fieldConfigRegistry,
    replaceVariables,
    theme,
  });
  return styled.map((frame) => frame.fields.map((field) => shown(field, frame, styled)));
}

const actions = {
  render,
  units: () => grafana.getValueFormats().flatMap((category) => category.submenu.map((unit) => unit.value)),
  choices: ({ pattern, lines }) => lines.map((line) => grafana.stringToJsRegex(pattern).exec(line)?.groups),
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await actions[request.action](request) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
