// Axes, lines and bands in SVG, drawn at the size that the chart has on the screen.

import { html, show, svg } from "./dom.js";
import { count } from "./format.js";

const MARGIN = { left: 46, right: 10, top: 24, bottom: 24 };

export class Chart {
  /** The ranges are [lowest, highest]. The units are written at the axes' ends. */
  constructor(box, xRange, yRange, xUnit, yUnit) {
    Object.assign(this, { box, xRange, yRange, xUnit, yUnit, left: MARGIN.left, top: MARGIN.top });
    this.right = Math.max(box.clientWidth - MARGIN.right, this.left);
    this.bottom = Math.max(box.clientHeight - MARGIN.bottom, this.top);
  }

  x = (value) => along(value, this.xRange, this.left, this.right);
  y = (value) => along(value, this.yRange, this.bottom, this.top);

  /** Of [x, y] pairs. A null breaks the line. */
  line(kind, points) {
    const strokes = runs(points).map((run) => `M${this.#through(run, 1)}h0`);
    return svg("path", { class: kind, d: strokes.join("") });
  }

  /** Of [x, low, high] rows. */
  band(kind, rows) {
    const shapes = runs(rows).map((run) => `M${this.#through(run, 1)}L${this.#through([...run].reverse(), 2)}Z`);
    return svg("path", { class: kind, d: shapes.join("") });
  }

  level(kind, value) {
    return svg("line", { class: kind, x1: this.left, x2: this.right, y1: this.y(value), y2: this.y(value) });
  }

  upright(kind, value) {
    return svg("line", { class: kind, x1: this.x(value), x2: this.x(value), y1: this.top, y2: this.bottom });
  }

  draw(label, ...layers) {
    const yTicks = ticks(this.yRange, (this.bottom - this.top) / 32);
    const room = this.right - 7 * this.xUnit.length - 28;
    const xTicks = ticks(this.xRange, (this.right - this.left) / 80).filter((tick) => this.x(tick) < room);
    const below = this.bottom + 18;
    show(
      this.box,
      svg(
        "svg",
        { role: "img", "aria-label": label },
        svg("g", {}, yTicks.map((tick) => this.level(tick ? "grid" : "axis", tick))),
        svg("g", {}, yTicks.map((tick) => text("end", this.left - 8, this.y(tick) + 4, count(tick)))),
        svg("g", {}, xTicks.map((tick) => text("middle", this.x(tick), below, count(tick)))),
        text("end", this.right, below, this.xUnit),
        text("end", this.left - 8, this.top - 10, this.yUnit),
        layers,
      ),
    );
  }

  #through(rows, column) {
    return rows.map((row) => `${this.x(row[0])},${this.y(row[column])}`).join("L");
  }
}

export const text = (anchor, x, y, words, kind) => svg("text", { x, y, "text-anchor": anchor, class: kind }, words);
export const drawNothing = (box, reason) => show(box, html("p.nothing", reason));
export const key = (kind, words) => html("span.key", html(`i.${kind}`), words);

/** From zero, with a little air. */
export function rangeOf(values) {
  const known = values.filter((value) => value != null);
  const [low, high] = [Math.min(0, ...known), Math.max(0, ...known)];
  return [1.05 * low, 1.05 * high || 1];
}

function along(value, [low, high], from, to) {
  const share = Math.max(0, Math.min(1, (value - low) / (high - low)));
  return Math.round(10 * (from + share * (to - from))) / 10;
}

function ticks([low, high], most) {
  const rough = (high - low) / Math.max(2, most);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= 0.85 * rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, each) => (first + each) * step || 0);
}

function runs(rows) {
  const found = [[]];
  for (const row of rows) {
    if (row.includes(null)) found.push([]);
    else found.at(-1).push(row);
  }
  return found.filter((run) => run.length);
}
