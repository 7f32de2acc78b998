// Steps from left to right, each after those that it waits for.

import { address } from "./address.js";
import { h, svg } from "./dom.js";
import { glyph } from "./widgets.js";

// Past the size of a screen, steps become small squares, and a tall layer takes several columns.
const LARGE = { width: 164, height: 48, across: 52, down: 14, rows: 10 };
const SMALL = { width: 14, height: 14, across: 44, down: 4, rows: 20 };
const MOST_LARGE_LAYERS = 40;
const LEAST_SCALE = 0.75;
const MARGIN = 20;

export function graph(steps) {
  const layers = layered(steps);
  const fits = layers.length <= MOST_LARGE_LAYERS && layers.every((each) => each.length <= LARGE.rows);
  const size = fits ? LARGE : SMALL;
  const { places, width, height } = placed(layers, size);
  // Steps in one row of a layer share their edges.
  const routes = new Map(
    steps.flatMap((step, at) =>
      step.after.map((before) => [route(places[before], places[at], size, height), steps[before].state]),
    ),
  );
  const edges = [...routes].map(([d, state]) => svg(`path.edge.${state}`, { d }));
  const nodes = steps.map((step, at) => node(step, places[at], size));
  const css = { maxWidth: `${width}px`, minWidth: `${width * LEAST_SCALE}px` };
  const drawing = { viewBox: `0 0 ${width} ${height}`, css };
  return h("div.scroll", svg(`svg.graph.${fits ? "large" : "small"}`, drawing, svg("g", edges), svg("g", nodes)));
}

// Lists of the steps' numbers. Those of a cycle, which never become ready, come last.
function layered(steps) {
  const waits = steps.map((step) => step.after.length);
  const followers = steps.map(() => []);
  steps.forEach((step, at) => step.after.forEach((before) => followers[before].push(at)));
  const layers = [];
  let ready = [...steps.keys()].filter((at) => !waits[at]);
  while (ready.length) {
    layers.push(ready);
    // In the order of what they follow, which keeps most edges from crossing.
    ready = ready.flatMap((at) => followers[at].filter((next) => --waits[next] === 0));
  }
  const stuck = [...steps.keys()].filter((at) => waits[at]);
  return stuck.length ? [...layers, stuck] : layers;
}

function placed(layers, size) {
  const pitch = size.height + size.down;
  const rowsOf = (layer) => Math.min(layer.length, size.rows);
  const most = Math.max(...layers.map(rowsOf));
  const places = [];
  let left = MARGIN;
  for (const layer of layers) {
    const top = MARGIN + ((most - rowsOf(layer)) * pitch) / 2;
    const xOf = (number) => left + Math.floor(number / size.rows) * (size.width + size.down);
    const right = xOf(layer.length - 1) + size.width;
    layer.forEach((at, number) => {
      places[at] = { x: xOf(number), y: top + (number % size.rows) * pitch, left, right };
    });
    left = right + size.across;
  }
  return { places, width: left - size.across + MARGIN, height: most * pitch - size.down + 2 * MARGIN };
}

// An edge that skips a layer goes around it, by the nearer margin.
function route(from, to, size, height) {
  const bend = (x0, y0, x1, y1) => `C${(x0 + x1) / 2} ${y0} ${(x0 + x1) / 2} ${y1} ${x1} ${y1}`;
  const start = from.y + size.height / 2, end = to.y + size.height / 2;
  const [on, off] = [from.right + size.across, to.left - size.across];
  if (to.left <= on) return `M${from.right} ${start}${bend(from.right, start, to.left, end)}`;
  const lane = start + end <= height ? MARGIN / 2 : height - MARGIN / 2;
  return `M${from.right} ${start}${bend(from.right, start, on, lane)}H${off}${bend(off, lane, to.left, end)}`;
}

function node(step, { x, y }, size) {
  const cut = (text) => (text.length > 16 ? `${text.slice(0, 15)}…` : text);
  const { width, height } = size;
  return svg(
    `a.node.${step.state}${step.isDeleted ? ".deleted" : ""}`,
    { href: step.link && address({ object: step.link }), "data-key": step.name, transform: `translate(${x} ${y})` },
    svg("title", `${step.name}: ${step.phase} ${step.detail}`),
    svg("rect", { width, height, rx: size === LARGE ? 9 : 3 }),
    size === LARGE && [
      svg("g", { transform: "translate(12 16)" }, svg(`g.mark.${step.state}`, glyph(step.state))),
      svg("text", { x: 37, y: 21 }, cut(step.name)),
      svg("text.phase", { x: 37, y: 37 }, cut(step.phase)),
      step.isDeleted && step.link && svg("text.badge", { x: width - 8, y: -3 }, "deleted, and created again"),
    ],
  );
}
