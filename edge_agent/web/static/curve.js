// The last stroke's force, inside its envelope.

import { Chart, drawNothing, key, rangeOf, text } from "./chart.js";
import { byId, html, show, svg } from "./dom.js";
import { amount, capital, count, duration, joined, spaced } from "./format.js";
import { explain, hasForce } from "./words.js";

const WHY_NO_ENVELOPE = ["setup", "teaching", "no_envelope"];

export function drawCurve(now, curve, chosenChannel) {
  const card = byId("curve");
  card.hidden = !hasForce(now);
  if (card.hidden) return;
  if (!now.stroke || !curve?.channels.length) {
    for (const id of ["channels", "curve-note", "curve-caption"]) show(byId(id));
    return drawNothing(byId("curve-chart"), explain(curve?.message.quality ?? []) ?? "No stroke since the agent started.");
  }
  const { message, channels } = curve;
  const faultOf = (channel) => message.anomalies.find((each) => each.channel === channel.name)?.kind;
  const channel = channels.find((each) => each.name === chosenChannel) ?? channels.find(faultOf) ?? channels[0];
  const isOfEarlierLife = message.life !== now.state.life;
  card.classList.toggle("old", now.stroke.is_old || isOfEarlierLife);
  const age = isOfEarlierLife ? "of an earlier life" : now.stroke.is_old && `${duration(now.stroke.age_s)} ago`;
  show(byId("curve-note"), joined(`Stroke ${count(message.stroke)}`, age));
  const tab = (each) =>
    html(`button.${faultOf(each) ? "faulty" : ""}`, { "data-channel": each.name, "aria-pressed": String(each === channel) }, each.name);
  show(byId("channels"), channels.length > 1 && channels.map(tab));
  plot(channel, message.force.unit ?? "", faultOf(channel));
  show(byId("curve-caption"), caption(channel, message, faultOf(channel)));
}

function plot({ name, points, band, phases }, forceUnit, fault) {
  const forces = [...points, ...band].flatMap((row) => row.slice(1));
  // Outside the envelope a good stroke is idle, and the room is better spent on the rest.
  const [[start], [stop]] = band.length && !fault ? [band[0], band.at(-1)] : [points[0], points.at(-1)];
  const chart = new Chart(byId("curve-chart"), [start, stop], rangeOf(forces), "ms", forceUnit);
  chart.draw(
    `Force of ${name} over time`,
    svg("g", {}, phases.map((phase, place) => shade(chart, phase, place))),
    chart.band("envelope", band),
    chart.line(fault ? "trace faulty" : "trace", points.filter(([time]) => time >= start && time <= stop)),
  );
}

function shade(chart, [name, start, stop], place) {
  const [x, width] = [chart.x(start), chart.x(stop) - chart.x(start)];
  const fitting = Math.floor(width / 6.2);
  const label = name.length <= fitting ? spaced(name) : fitting > 3 && `${spaced(name).slice(0, fitting - 1)}.`;
  return [
    svg("rect", { class: place % 2 ? "phase" : "phase odd", x, width, y: 2, height: chart.bottom - 2 }),
    text("middle", x + width / 2, 16, label, "phase-name"),
  ];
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
