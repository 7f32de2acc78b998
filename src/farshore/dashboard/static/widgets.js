// The small parts that pages share.

import { address, addressWith } from "./address.js";
import { h, svg } from "./dom.js";

// Each state has a shape as well as a colour.
const SHAPES = {
  succeeded: "M5 8.2l2.1 2.1L11 6",
  failed: "M5.7 5.7l4.6 4.6m0-4.6l-4.6 4.6",
  waiting: "M8 4.8V8l2.1 1.4",
  running: "M8 1.5A6.5 6.5 0 0 1 14.5 8",
  skipped: "M5.2 8h5.6",
};

export const count = (number) => number.toLocaleString("en");

export const glyph = (state) => [
  svg("circle", { cx: 8, cy: 8, r: 6.5 }),
  svg("path", { d: SHAPES[state] }),
];

export const mark = (state) =>
  svg(`svg.mark.${state}`, { viewBox: "0 0 16 16", role: "img", "aria-label": state }, glyph(state));

export const status = ({ state, phase }) => h(`span.status.${state}`, mark(state), h("span", phase));

export const linked = ({ link, name }) =>
  link ? h("a", { href: address({ object: link }) }, name) : h("span", name);

// Our own sentences put commands between backticks.
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export const card = (title, aside, ...children) =>
  h("section.card", { "aria-label": title }, h("header", h("h2", title), aside), children);

export const empty = (text) => h("p.empty", prose(text));

export function age(born) {
  const seconds = Math.max((Date.now() - Date.parse(born)) / 1000, 0);
  const units = Object.entries({ d: 86400, h: 3600, m: 60 });
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ["s", 1];
  return h("time", { datetime: born, title: born }, `${Math.floor(seconds / size)}${unit}`);
}

// A value such as "3/20 rounds" gets a bar.
export function fact(value, state) {
  const [, done, total] = value?.match(/(?:^| )(\d+)\/(\d+)\b/) ?? [];
  if (!Number(total)) return value || h("span.dim", "–");
  const filled = h("i", { css: { width: `${Math.min((100 * done) / total, 100)}%` } });
  return h("span.progress", h(`span.bar.${state}`, filled), value);
}

export const shares = (phases) =>
  h(
    "div.shares",
    phases.map((each) => h(`i.${each.state}`, { css: { flexGrow: each.count } })),
  );

export function filters(list, choices) {
  const chip = (phase, ...children) => {
    const current = phase === (choices.phase ?? "") && "true";
    return h("a.chip", { href: addressWith({ phase, page: "" }), "aria-current": current, "data-key": phase }, children);
  };
  const total = list.phases.reduce((sum, each) => sum + each.count, 0);
  const box = { type: "search", placeholder: "Filter", "aria-label": "Filter", value: choices.text };
  return h(
    "div.filters",
    h("input", box),
    chip("", "All", h("b", count(total))),
    list.phases.map((each) => chip(each.phase, status(each), h("b", count(each.count)))),
  );
}

export function pager({ page, pages, start, total, rows }) {
  const turn = (to, label) =>
    h("a.chip", { href: to >= 1 && to <= pages && addressWith({ page: to }) }, label);
  const range = `${count(start + 1)}–${count(start + rows.length)} of ${count(total)}`;
  return pages > 1 && h("div.pager", range, turn(page - 1, "Previous"), turn(page + 1, "Next"));
}

export const table = (headings, rows) =>
  h(
    "div.scroll",
    h("table", h("thead", h("tr", headings.filter(Boolean).map((each) => h("th", each)))), h("tbody", rows)),
  );

export function tableCard({ title, note, headings, rows }) {
  const line = (cells) => h("tr", { "data-key": cells[0].name }, cells.map((each) => h("td.text", linked(each))));
  return card(title, h("span.dim", prose(note)), table(headings, rows.map(line)));
}

export const detail = (text) => h("td.detail", h("div", { title: text }, text));

// The way from an object down to its blocker. The middle of a long one is left out.
export function trail(path) {
  const steps = path.map((step) => h("li", { title: step.phase, "data-key": step.name }, mark(step.state), linked(step)));
  if (steps.length > 8) steps.splice(4, steps.length - 7, h("li", `${steps.length - 7} more`));
  return h("ol.trail", steps);
}
