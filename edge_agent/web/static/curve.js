// The last stroke's force, inside its envelope.

import { Chart, drawNothing, key, rangeOf, text } from "./chart.js";
import { byId, html, show, svg } from "./dom.js";
import { amount, capital, count, duration, joined, spaced } from "./format.js";
import { explain, hasForce } from "./words.js";

const WHY_NO_ENVELOPE = ["setup", "teaching", "no_envelope"];
const LETTER_PX = 6;

/** `curve` is of the last stroke, or of the last faulty one where that view is chosen. */
export function drawCurve(now, curve, chosen) {
  const card = byId("curve");
  card.hidden = !hasForce(now);
  if (card.hidden) return;
  show(byId("views"), now.fault && tab("view", "fault", "Last fault", chosen.view !== null));
  const about = chosen.view ? now.fault : now.stroke;
  if (!about || !curve?.channels.length) {
    for (const id of ["channels", "curve-note", "curve-caption"]) show(byId(id));
    const reason = about ? explain(curve?.message.quality ?? []) : "No stroke since the agent started.";
    return drawNothing(byId("curve-chart"), reason);
  }
  const { message, channels } = curve;
  const faultOf = (channel) => message.anomalies.find((each) => each.channel === channel.name)?.kind;
  const channel = channels.find((each) => each.name === chosen.channel) ?? channels.find(faultOf) ?? channels[0];
  const isOfEarlierLife = message.life !== now.state.life;
  card.classList.toggle("old", Boolean(about.is_old) || isOfEarlierLife);
  const age = isOfEarlierLife ? "of an earlier life" : (chosen.view || about.is_old) && `${duration(about.age_s)} ago`;
  show(byId("curve-note"), joined(`Stroke ${count(message.stroke)}`, age));
  const tabs = channels.map((each) => tab("channel", each.name, each.name, each === channel, faultOf(each)));
  show(byId("channels"), tabs.length > 1 && tabs);
  plot(channel, message.force.unit ?? "", faultOf(channel));
  show(byId("curve-caption"), caption(channel, message, faultOf(channel)));
}

function tab(kind, value, words, isChosen, fault) {
  return html(`button.${fault ? "faulty" : ""}`, { [`data-${kind}`]: value, "aria-pressed": String(isChosen) }, words);
}

function plot({ name, points, band, phases }, forceUnit, fault) {
  const forces = [...points, ...band].flatMap((row) => row.slice(1));
  // Outside the envelope a good stroke is idle, and the room is better spent on the rest.
  const [[start], [stop]] = band.length && !fault ? [band[0], band.at(-1)] : [points[0], points.at(-1)];
  const chart = new Chart(byId("curve-chart"), [start, stop], rangeOf(forces), "ms", forceUnit);
  chart.draw(
    `Force of ${name} over time`,
    svg("g", {}, shades(chart, phases)),
    chart.band("envelope", band),
    chart.line(fault ? "trace faulty" : "trace", points.filter(([time]) => time >= start && time <= stop)),
  );
}

function shades(chart, phases) {
  let taken = 0; // how far the names in the upper row reach
  return phases.map(([name, start, stop], place) => {
    const [x, width] = [chart.x(start), chart.x(stop) - chart.x(start)];
    const half = (LETTER_PX * name.length) / 2;
    const fits = x + width / 2 - half > taken;
    if (fits) taken = x + width / 2 + half;
    return [
      svg("rect", { class: place % 2 ? "phase" : "phase odd", x, width, y: 2, height: chart.bottom - 2 }),
      text("middle", x + width / 2, fits ? 16 : 31, spaced(name), "phase-name"),
    ];
  });
}

function caption(channel, message, fault) {
  const { peak, reverse } = message.channels[channel.name];
  const force = (words, value) =>
    value !== null && html("span", `${words} `, html("b", amount(value, message.force.unit, peak)));
  const noEnvelope = explain(message.quality.filter((word) => WHY_NO_ENVELOPE.includes(word))) ?? "No envelope.";
  const flaw = explain(message.quality.filter((word) => ["clipped", "missing_samples"].includes(word)));
  return [
    fault && html("b.faulty", capital(spaced(fault))),
    force("Peak", peak),
    force("Reverse load", reverse),
    channel.band.length ? key("envelope", "Envelope") : html("span", noEnvelope),
    flaw && html("b.faulty", flaw),
  ];
}
