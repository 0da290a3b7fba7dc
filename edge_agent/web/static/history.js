// The wear of this life, with its interval, its events and the stroke at which the limit is expected.

import { Chart, drawNothing, key, rangeOf, text } from "./chart.js";
import { byId, html, show, svg } from "./dom.js";
import { amount, count, joined, sentence, unit } from "./format.js";

const MARKS = new Map([["inspection", "Inspection"], ["alarm", "Alarm"], ["coil", "Job or coil"], ["other", "Event"]]);
const READOUT_MS = 8000;
const FINGER_PX = 22;

let tap = null;
byId("history-chart").addEventListener("pointerdown", (event) => {
  tap = { x: event.clientX - event.currentTarget.getBoundingClientRect().left, until: performance.now() + READOUT_MS };
});

const groupOf = (kind) => (["context", "recentred"].includes(kind) ? "coil" : MARKS.has(kind) ? kind : "other");

export function drawHistory(now, wear, trace) {
  const box = byId("history-chart");
  const hasValues = trace?.points.some((point) => point[1] !== null);
  // Rows of stroke, figure, low and high.
  const rows = trace?.points.map(([at, value, low, high, index]) => (hasValues ? [at, value, low, high] : [at, index, null, null]));
  const name = now.state.stations.length > 1 && wear.station;
  show(byId("history-title"), joined(hasValues || wear.unit || wear.index === null ? "Wear in this life" : "Index in this life", name));
  if (!rows?.some((row) => row[1] !== null)) {
    show(byId("history-caption"));
    return drawNothing(box, "Nothing is known of this life yet.");
  }
  const limit = hasValues ? wear.limit : null;
  const last = rows.at(-1);
  const due = limit && wear.remaining_strokes && wear.stroke + wear.remaining_strokes;
  const xRange = [0, Math.max(10, 1.03 * last[0], 1.12 * due)];
  const yRange = rangeOf([limit ? 1.08 * limit : !hasValues ? 1 : 0, ...rows.flatMap((row) => row.slice(1))]);
  const yUnit = hasValues ? unit(trace.unit) : "";
  const chart = new Chart(box, xRange, yRange, trace.by_photo ? "photos" : "strokes", yUnit);
  const picked = tap && performance.now() < tap.until && pick(chart, rows, trace.marks);
  chart.draw(
    "Wear over the strokes of this life",
    chart.band("interval", rows.map(([at, , low, high]) => [at, low, high])),
    svg("g", {}, limit && [chart.level("limit", limit), text("start", chart.left + 6, chart.y(limit) - 6, "Limit", "limit")]),
    svg("g", {}, due && forecast(chart, wear, due)),
    svg("g", {}, trace.marks.map((mark) => pin(chart, mark))),
    chart.line("trace", rows.map((row) => row.slice(0, 2))),
    last[1] !== null && svg("circle", { class: "now", cx: chart.x(last[0]), cy: chart.y(last[1]), r: 5 }),
    picked && chart.upright("cursor", picked.at),
  );
  const groups = new Set(trace.marks.map(([, kind]) => groupOf(kind)));
  const keys = [
    hasValues && key("interval", "90 % interval"),
    due && key("forecast", "Limit expected"),
    [...MARKS].map(([group, words]) => groups.has(group) && key(`pin.${group}`, words)),
  ];
  const reading = picked && (picked.message ?? (picked.value === null ? "unknown" : amount(picked.value, yUnit)));
  const where = picked && `${trace.by_photo ? "Photo" : "Stroke"} ${count(picked.at)}: `;
  show(byId("history-caption"), picked ? html("span", html("b", where), reading) : keys);
}

function forecast(chart, wear, due) {
  const y = chart.y(wear.limit);
  const [x1, x2] = [wear.remaining_low ?? 0, wear.remaining_high ?? Infinity].map((left) => chart.x(wear.stroke + left));
  return [
    svg("line", { class: "forecast", x1, x2, y1: y, y2: y }),
    svg("circle", { class: "due", cx: chart.x(due), cy: y, r: 5 }),
  ];
}

function pin(chart, [at, kind]) {
  const triangle = `M${chart.x(at)},${chart.top - 2}l-6,-11h12z`;
  return svg("g", { class: `pin ${groupOf(kind)}` }, chart.upright("", at), svg("path", { d: triangle }));
}

/** The event under the finger, or else the nearest point. */
function pick(chart, rows, marks) {
  const distance = (row) => Math.abs(chart.x(row[0]) - tap.x);
  const nearest = (list) => [...list].sort((one, other) => distance(one) - distance(other))[0];
  const mark = nearest(marks);
  if (mark && distance(mark) < FINGER_PX) return { at: mark[0], message: sentence(mark[2]) };
  const [at, value] = nearest(rows);
  return { at, value };
}
