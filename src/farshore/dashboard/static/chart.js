// Accuracy and loss by round.

import { h, svg } from "./dom.js";
import { card } from "./widgets.js";

const WIDTH = 520, HEIGHT = 210, LEFT = 52, RIGHT = 18, TOP = 12, BOTTOM = 28;

const percent = (value) => `${Number((100 * value).toFixed(1))}%`;
const figure = (value) => {
  const rounded = Number(value.toPrecision(3));
  return Math.abs(rounded) >= 1e5 ? rounded.toExponential() : String(rounded);
};
const SERIES = {
  accuracy: { label: "accuracy", format: percent },
  loss: { label: "loss", format: figure },
  trainLoss: { label: "training loss", format: figure },
};

const pointsOf = (rounds, key) =>
  rounds.filter((each) => each[key] != null).map((each) => [each.round, each[key]]);
const scale = (low, high, from, to) => (value) =>
  from + ((to - from) * (value - low)) / (high - low || 1);
const line = (points, x, y) =>
  `M${points.map(([round, value]) => `${x(round).toFixed(1)} ${y(value).toFixed(1)}`).join("L")}`;

export function charts(rounds) {
  const both = [chart("Accuracy", rounds, ["accuracy"]), chart("Loss", rounds, ["loss", "trainLoss"])];
  return both.some(Boolean) && h("div.charts", both);
}

export function sparkline(rounds) {
  const key = Object.keys(SERIES).find((key) => pointsOf(rounds, key).length);
  if (!key) return null;
  const points = pointsOf(rounds, key);
  const values = points.map(([, value]) => value);
  const x = scale(points[0][0], points.at(-1)[0], 2, 62);
  const y = scale(Math.min(...values), Math.max(...values), 18, 2);
  return h(
    "span.spark",
    svg(`svg.${key}`, { viewBox: "0 0 64 20" }, svg("path.line", { d: line(points, x, y) })),
    `${SERIES[key].format(values.at(-1))} ${SERIES[key].label}`,
  );
}

// Round numbers that take in `low` and `high`, at least `least` apart.
function ticks(low, high, about, least = 0) {
  const rough = Math.max((high - low || Math.abs(high) || 1) / about, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, at) => (first + at) * step);
}

function chart(title, rounds, wanted) {
  const keys = wanted.filter((key) => pointsOf(rounds, key).length);
  if (!keys.length) return null;
  const { format } = SERIES[keys[0]];
  const values = keys.flatMap((key) => pointsOf(rounds, key).map(([, value]) => value));
  const levels = ticks(Math.min(0, ...values), Math.max(...values), 5);
  const first = rounds[0].round, last = Math.max(rounds.at(-1).round, first + 1);
  const x = scale(first, last, LEFT, WIDTH - RIGHT);
  const y = scale(levels[0], levels.at(-1), HEIGHT - BOTTOM, TOP);

  const level = (value) => [
    svg("path.grid", { d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }),
    svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ];
  const tick = (round) => svg("text", { x: x(round), y: HEIGHT - 8, "text-anchor": "middle" }, round);
  const curve = (key) => {
    const points = pointsOf(rounds, key), d = line(points, x, y), [round, value] = points.at(-1);
    return svg(
      `g.${key}`,
      key === keys[0] && svg("path.area", { d: `${d}V${y(0)}H${x(points[0][0])}z` }),
      svg("path.line", { d }),
      svg("circle", { cx: x(round), cy: y(value), r: 3.5 }),
    );
  };
  const reading = (each) => {
    const known = keys.filter((key) => each[key] != null);
    const words = known.map((key) => `${SERIES[key].label} ${format(each[key])}`);
    const at = x(each.round), width = x(first + 1) - x(first);
    return svg(
      "g.reading",
      svg("rect", { x: at - width / 2, width, height: HEIGHT }),
      svg("path", { d: `M${at} ${TOP}V${HEIGHT - BOTTOM}` }),
      known.map((key) => svg(`circle.${key}`, { cx: at, cy: y(each[key]), r: 3.5 })),
      svg("text", { x: WIDTH / 2, y: 8, "text-anchor": "middle" }, `Round ${each.round}: ${words.join(", ")}`),
    );
  };
  const latest = (key) =>
    h("span", h(`i.dot.${key}`), SERIES[key].label, h("b", format(pointsOf(rounds, key).at(-1)[1])));

  return card(
    `${title} by round`,
    h("div.legend", keys.map(latest)),
    svg(
      "svg.chart",
      { viewBox: `0 -6 ${WIDTH} ${HEIGHT + 6}`, role: "img", "aria-label": `${title} by round` },
      svg("g", levels.map(level)),
      svg("g", ticks(first, last, 10, 1).filter((n) => n >= first && n <= last).map(tick)),
      keys.map(curve),
      svg("g", rounds.map(reading)),
    ),
  );
}
