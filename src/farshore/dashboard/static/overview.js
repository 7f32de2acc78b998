// The pages that show many objects: the overview, and the list of a section.

import { address, addressWith } from "./address.js";
import { overlay, sparkline } from "./chart.js";
import { h } from "./dom.js";
import * as ui from "./widgets.js";

const MOST_COMPARED = 8;
const NOTHING = "Nothing has run here yet. `farshore run FILE` starts something.";

export function overviewPage(page) {
  const { attention, unasked, runs, groups } = page.overview;
  const rest = unasked > 0 && h("span.dim", `${ui.count(unasked)} more are unfinished or failed`);
  return h(
    "div.page",
    h("h1", "Overview"),
    h("div.totals", page.sections.filter((each) => each.total).map(total)),
    h(
      "div.stack",
      attention.length > 0 && ui.card("Needs attention", rest, h("ul.causes", attention.map(cause))),
    ),
    ui.card("Latest runs", null, runs.length ? objects(runs, page) : ui.empty(NOTHING)),
    groups.map(group),
  );
}

export function listPage(page) {
  const { list, choices } = page;
  const none = choices.text || choices.phase ? "Nothing matches." : "There are none here.";
  return h(
    "div.page",
    h("h1", choices.section),
    h("div.stack", page.comparison && compared(page.comparison, choices)),
    h(
      "section.card",
      ui.filters(list, choices),
      list.rows.length ? objects(list.rows, page) : ui.empty(none),
      ui.pager(list),
    ),
  );
}

function total({ name, total, phases }) {
  const legend = ({ state, phase, count }) =>
    h("span", h(`i.dot.${state}`), `${ui.count(count)} ${phase.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase()}`);
  return h(
    "a.card.total",
    { href: address({ section: name }) },
    h("h2", name),
    h("strong", ui.count(total)),
    ui.shares(phases),
    h("div.legend", phases.map(legend)),
  );
}

const compared = ({ runs, metrics, settings }, choices) => [
  overlay(runs, metrics, choices.metric),
  settings && ui.tableCard(settings),
];

// Adds a run to those that are drawn over each other, or takes it away.
function toCompare({ link, name }, choices) {
  const chosen = choices.compare?.split(",") ?? [];
  const isChosen = chosen.includes(link);
  const compare = (isChosen ? chosen.filter((each) => each !== link) : [...chosen, link]).join();
  const href = (isChosen || chosen.length < MOST_COMPARED) && addressWith({ compare });
  return h("a.chip", { href, "aria-current": isChosen && "true", "aria-label": `Compare ${name}` }, "Compare");
}

const cause = ({ link, why }) =>
  h("li", { "data-key": link }, ui.trail(why.path), h("p.cause", why.cause), h("p.dim", ui.prose(why.advice)));

function group({ name, total, rows }) {
  const tile = (row) => {
    const facts = Object.entries(row.facts).filter(([, value]) => value && value.length < 24);
    return h(
      "a.tile",
      { href: address({ object: row.link }), title: row.detail, "data-key": row.link },
      h("div", h("b.clip", row.name), ui.status(row)),
      h("div.legend", h("span", row.kind), facts.map(([name, value]) => h("span", name, h("b", value)))),
    );
  };
  const all = h("a", { href: address({ section: name }) }, `All ${ui.count(total)}`);
  return ui.card(name, all, h("div.tiles", rows.map(tile)));
}

function objects(rows, { namespace, list, choices }) {
  const facts = [...new Set(rows.flatMap((row) => Object.keys(row.facts)))];
  const kinds = new Set(rows.map((row) => row.kind)).size > 1;
  const trends = rows.some((row) => row.trend.length);
  const line = (row) =>
    h(
      "tr",
      { "data-key": row.link },
      h("td.name", ui.linked(row)),
      !namespace && h("td.dim", row.namespace),
      kinds && h("td.dim", row.kind),
      h("td", ui.status(row)),
      facts.map((name) => h("td.fact", { title: row.facts[name] }, ui.fact(row.facts[name], row.state))),
      trends && h("td", h("span.spark", list && row.trend.length > 0 && toCompare(row, choices), sparkline(row.trend))),
      h("td.dim", ui.age(row.born)),
      ui.detail(row.detail),
    );
  const headings = ["Name", !namespace && "Namespace", kinds && "Kind", "Status", ...facts];
  return ui.table([...headings, trends && "By round", "Age", "Detail"], rows.map(line));
}
