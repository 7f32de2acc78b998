// The page of one object. Each card is there only if the object's kind has something for it.

import { address, addressWith } from "./address.js";
import { charts, otherMetrics } from "./chart.js";
import { h } from "./dom.js";
import { graph } from "./graph.js";
import * as ui from "./widgets.js";

const FEW_PARTS = 12;

export function objectPage({ object, absence, choices }) {
  if (!object) {
    const name = choices.object.split("/").at(-1);
    return h("div.page", h("h1", name), h("section.card", ui.empty(absence)));
  }
  const cards = [
    why(object.why),
    warnings(object.warnings),
    charts(object.rounds),
    otherMetrics(object.rounds, object.metrics, choices.metric),
    object.graph && ui.card("Graph", null, graph(object.graph)),
    object.log && [parts(object, choices), log(object.log)],
    output(object),
    object.tables.map(ui.tableCard),
    !object.log && parts(object, choices),
    isIdle(object) && h("section.card", ui.empty("It runs nothing now, and no task waits for it.")),
  ];
  // Each has a place of its own, so that one which appears doesn't move into another's elements.
  return h("div.page", heading(object), cards.map((each) => h("div.stack", each)));
}

const isIdle = ({ kind, facts, partCount, tables }) =>
  kind === "Proplet" && facts.Running === "0" && !partCount && !tables.length;

function heading(object) {
  const pair = (name, value) => h("div", h("dt", name), h("dd", value));
  const facts = Object.entries(object.facts).filter(([, value]) => value);
  return h(
    "div.heading",
    h("a.dim", { href: address({ section: object.section }) }, object.section),
    h("div.title", h("h1", object.name), h(`span.pill.${object.state}`, ui.status(object))),
    h(
      "dl",
      pair("Kind", object.kind),
      pair("Namespace", object.namespace),
      object.owner && pair("Part of", ui.linked(object.owner)),
      pair("Age", ui.age(object.born)),
      facts.map(([name, value]) => pair(name, ui.fact(value, object.state))),
      object.detail && !object.why.cause && pair("Detail", object.detail),
    ),
  );
}

function warnings(messages) {
  const lines = messages.map((each) => h("p.cause", each));
  return (
    lines.length > 0 &&
    h("section.card.why.waiting", { "aria-label": "Warnings" }, h("h2", "Warnings"), h("div", lines))
  );
}

function why({ path, cause, advice }) {
  const state = path.some((step) => step.state === "failed") ? "failed" : "waiting";
  return (
    cause &&
    h(
      `section.card.why.${state}`,
      { "aria-label": "Why" },
      h("h2", "Why"),
      h("div", path.length > 1 && ui.trail(path), h("p.cause", cause)),
      advice && [h("h2", "Next"), h("p", ui.prose(advice))],
    )
  );
}

function parts({ parts: list, partCount, log }, choices) {
  if (!partCount) return null;
  const results = list.rows.some((row) => row.result);
  const toLog = ({ name }) => {
    const shown = name === log.step && "true";
    return h("a.chip", { href: addressWith({ step: name }), "aria-current": shown }, "Log");
  };
  const line = (row) =>
    h(
      "tr",
      { "data-key": row.name },
      h("td.name", { css: { textIndent: `${22 * row.depth}px` } }, ui.linked(row)),
      h("td", ui.status(row)),
      ui.detail(row.detail),
      results && h("td.fact", row.result && h("code", { title: row.result }, row.result)),
      log && h("td", row.hasLog && toLog(row)),
    );
  return ui.card(
    "Parts",
    h("span.dim", ui.count(partCount)),
    h("div", (partCount > FEW_PARTS || choices.text || choices.phase) && ui.filters(list, choices)),
    list.rows.length
      ? ui.table(["Name", "Status", "Detail", results && "Result", log && "Output"], list.rows.map(line))
      : ui.empty("Nothing matches."),
    ui.pager(list),
  );
}

function log({ step, text, cut, error }) {
  const note = h("span.dim", step, cut && ui.prose(": the end only; `farshore logs` prints it all"));
  const lines = h("div.log", { tabindex: 0 }, h("pre", text || "It has printed nothing yet."));
  return ui.card("Log", note, error ? h("p.empty", error) : lines);
}

function output({ result, resultCommand, modelCommand }) {
  const block = (text) => h("pre.result", { tabindex: 0 }, text);
  const note = (text) => h("span.dim", text);
  if (modelCommand) return ui.card("Latest model", note("This saves it"), block(modelCommand));
  if (resultCommand) return ui.card("Result", note("It is large. This prints it"), block(resultCommand));
  return result && ui.card("Result", null, block(result));
}
