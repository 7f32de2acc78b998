// Metrics by round, of one run or of several over each other.

import { addressWith } from "./address.js";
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

const known = (key) => (Object.hasOwn(SERIES, key) ? SERIES[key] : { label: key, format: figure });

// Devices choose the names of metrics, so only our own names ever become classes.
const series = (rounds, key) => ({ ...known(key), tone: key in SERIES ? key : "series-0", points: pointsOf(rounds, key) });

export function charts(rounds) {
  const of = (title, ...keys) => chart(`${title} by round`, keys.map((key) => series(rounds, key)));
  const both = [of("Accuracy", "accuracy"), of("Loss", "loss", "trainLoss")];
  return both.some(Boolean) && h("div.charts", both);
}

export function otherMetrics(rounds, metrics, wanted) {
  const others = metrics.filter((each) => !Object.hasOwn(SERIES, each));
  const key = others.includes(wanted) ? wanted : others[0];
  return key && chart("Other metrics by round", [series(rounds, key)], chooser(others, key));
}

export function overlay(runs, metrics, wanted) {
  const key = metrics.includes(wanted) ? wanted : metrics[0];
  const curves = runs.map((run, at) => ({ ...series(run.rounds, key), label: run.name, tone: `series-${at}` }));
  return key && chart("Runs compared", curves, chooser(metrics, key));
}

function chooser(metrics, chosen) {
  const chip = (metric) =>
    h("a.chip", { href: addressWith({ metric }), "aria-current": metric === chosen && "true" }, known(metric).label);
  return h("div.filters", metrics.map(chip));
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

function chart(title, wanted, controls) {
  const curves = wanted.filter((each) => each.points.length);
  if (!curves.length) return null;
  const { format } = curves[0];
  const values = curves.flatMap((each) => each.points.map(([, value]) => value));
  const rounds = [...new Set(curves.flatMap((each) => each.points.map(([round]) => round)))].sort((a, b) => a - b);
  const levels = ticks(Math.min(0, ...values), Math.max(...values), 5);
  const first = rounds[0], last = Math.max(rounds.at(-1), first + 1);
  const x = scale(first, last, LEFT, WIDTH - RIGHT);
  const y = scale(levels[0], levels.at(-1), HEIGHT - BOTTOM, TOP);

  const level = (value) => [
    svg("path.grid", { d: `M${LEFT} ${y(value)}H${WIDTH - RIGHT}` }),
    svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ];
  const tick = (round) => svg("text", { x: x(round), y: HEIGHT - 8, "text-anchor": "middle" }, round);
  const curve = ({ points, tone }, at) => {
    const d = line(points, x, y), [round, value] = points.at(-1);
    return svg(
      `g.${tone}`,
      at === 0 && !controls && svg("path.area", { d: `${d}V${y(0)}H${x(points[0][0])}z` }),
      svg("path.line", { d }),
      svg("circle", { cx: x(round), cy: y(value), r: 3.5 }),
    );
  };
  const byRound = curves.map((each) => ({ ...each, values: new Map(each.points) }));
  const reading = (round) => {
    const there = byRound.filter((each) => each.values.has(round));
    const words = there.map((each) => `${each.label} ${format(each.values.get(round))}`);
    const at = x(round), width = x(first + 1) - x(first);
    return svg(
      "g.reading",
      svg("rect", { x: at - width / 2, width, height: HEIGHT }),
      svg("path", { d: `M${at} ${TOP}V${HEIGHT - BOTTOM}` }),
      there.map((each) => svg(`circle.${each.tone}`, { cx: at, cy: y(each.values.get(round)), r: 3.5 })),
      svg("text", { x: WIDTH / 2, y: 8, "text-anchor": "middle" }, `Round ${round}: ${words.join(", ")}`),
    );
  };
  const latest = ({ tone, label, points }) => h("span", h(`i.dot.${tone}`), label, h("b", format(points.at(-1)[1])));

  return card(
    title,
    h("div.legend", curves.map(latest)),
    h("div", controls),
    svg(
      "svg.chart",
      { viewBox: `0 -6 ${WIDTH} ${HEIGHT + 6}`, role: "img", "aria-label": title },
      svg("g", levels.map(level)),
      svg("g", ticks(first, last, 10, 1).filter((n) => n >= first && n <= last).map(tick)),
      curves.map(curve),
      svg("g", rounds.map(reading)),
    ),
  );
}
