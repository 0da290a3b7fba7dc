// The figures that are read from across the press: wear against its limit, and the strokes that remain.

import { byId, html, show, svg } from "./dom.js";
import { amount, capital, duration, figure, interval, joined, roughly, spaced, unit } from "./format.js";
import { explain, qualityOf, stage, whyUnknown } from "./words.js";

const LIMIT_AT = 0.9; // of the bar, which leaves room to show an overrun

export function drawWear(now, chosenStation) {
  const { wear, stations } = now.state;
  const hasSeveral = stations.length > 1;
  for (const id of ["wear", "remaining"]) byId(id).className = `card ${toneOf(wear, now)}`;
  show(byId("wear"), wear.value === null ? unmeasured(wear, now, hasSeveral) : measured(wear, now, hasSeveral));
  show(byId("remaining"), remaining(soonest(stations) ?? wear, now, hasSeveral));
  // By name, so that the tiles keep their places as their order of wear changes.
  const ordered = [...stations].sort((a, b) => a.station.localeCompare(b.station, "en", { numeric: true }));
  show(byId("stations"), hasSeveral && ordered.map((each) => tile(each, now, each.station === chosenStation)));
}

/** The station nearest its limit need not be the one that gets there first. */
function soonest(stations) {
  const known = stations.filter((each) => each.remaining_strokes !== null);
  return known.sort((a, b) => a.remaining_strokes - b.remaining_strokes)[0];
}

function toneOf(wear, now) {
  const has = (name) => now.alarms.some((alarm) => alarm.name === name && alarm.stations.includes(wear.station));
  return has("wear_limit") ? "urgent" : has("wear_warning") ? "warning" : "";
}

function title(text, wear, hasSeveral, note) {
  return html("div.heading", html("h2", joined(text, hasSeveral && wear.station)), html("p", note));
}

function measured(wear, now, hasSeveral) {
  const scale = wear.limit ?? wear.value;
  const limit = wear.limit === null ? unit(wear.unit) : `of ${Number(figure(wear.limit))} ${unit(wear.unit)}`;
  const value = figure(wear.value, scale);
  const isGuess = qualityOf(now).includes("unknown_start");
  return [
    title(capital(spaced(wear.quantity)), wear, hasSeveral, stage(wear.stage)),
    html(`p.figure.${value.length > 3 ? "long" : ""}`, html("b", value), html("span", limit)),
    bar(wear, now),
    html("p.fine", html("span", `90 % sure: ${interval(wear, scale)}`), html("span.fine", sensors(wear))),
    isGuess && html("p.fine", explain(["unknown_start"])),
  ];
}

function unmeasured(wear, now, hasSeveral) {
  const hasIndex = !wear.unit && wear.index !== null;
  const level = hasIndex && now.stroke?.life === now.state.life && now.stroke.index_warnings[wear.station];
  return [
    title(hasIndex ? "Wear index" : capital(spaced(wear.quantity ?? "wear")), wear, hasSeveral),
    html("p.figure", hasIndex ? html("b", wear.index.toFixed(1)) : html("b.unknown", "Unknown"), level && html("span", `warns at ${level}`)),
    html("p.reason", whyUnknown(wear, now), hasIndex && " The index is relative, and rises as the tool wears."),
    html("p.fine", sensors(wear)),
  ];
}

function sensors(wear) {
  return Object.entries({ Force: wear.force, Camera: wear.camera }).map(([sensor, own]) => {
    if (!own) return null;
    const isSame = own.quantity === wear.quantity;
    const scale = (isSame && wear.limit) || own.high;
    const value = html("b", amount(own.value, own.unit, scale));
    return html("span", isSame ? `${sensor} ` : `${sensor}: ${spaced(own.quantity)} `, value, ` (${interval(own, scale)})`);
  });
}

function bar(wear, now) {
  if (wear.value === null || wear.limit === null) return null;
  const share = (value) => Math.max(0, Math.min(100, (100 * LIMIT_AT * value) / wear.limit));
  const span = (kind, from, to) =>
    svg("rect", { class: kind, x: `${share(from)}%`, width: `${share(to) - share(from)}%`, height: "100%" });
  const tick = (kind, at) => svg("line", { class: kind, x1: `${share(at)}%`, x2: `${share(at)}%`, y2: "100%" });
  const warning = now.stroke?.life === now.state.life && now.stroke.warnings[wear.station];
  return svg(
    "svg",
    { class: "bar", role: "img", "aria-label": `${Math.round((100 * wear.value) / wear.limit)} % of the limit` },
    span("beyond", wear.limit, Infinity),
    span("filled", 0, wear.value),
    span("doubt", wear.value, wear.high ?? wear.value),
    warning && tick("warning-level", warning),
    tick("limit", wear.limit),
  );
}

function remaining(wear, now, hasSeveral) {
  const { remaining_strokes: strokes, remaining_low: low, remaining_high: high } = wear;
  const heading = title("Strokes left", wear, hasSeveral && strokes !== null);
  if (strokes === null) {
    return [heading, html("p.figure", html("b.unknown", "Unknown")), html("p.reason", whyNoForecast(wear, now))];
  }
  const periodS = now.stroke && !now.stroke.is_old && now.stroke.period_s;
  const pace = periodS ? `About ${duration(strokes * periodS)} at this speed` : "Until the limit";
  const range = high === null ? `at least ${roughly(low ?? 0)}` : `${roughly(low ?? 0)} to ${roughly(high)}`;
  return [
    heading,
    html(`p.figure.${strokes >= 1e5 ? "longest" : strokes >= 1e4 ? "long" : ""}`, html("b", roughly(strokes))),
    html("p.reason", strokes ? pace : "The limit is reached"),
    high !== 0 && html("p.fine", `90 % sure: ${range}`),
  ];
}

function whyNoForecast(wear, now) {
  if (wear.value === null) return wear.unit ? "It needs the wear." : "It needs a wear model.";
  if (wear.limit === null) return "No wear limit is set for this tool.";
  const isByCamera = wear.camera?.quantity === wear.quantity && !wear.force;
  return isByCamera ? "The camera alone gives no forecast." : "The tool is not seen to wear.";
}

function tile(wear, now, isChosen) {
  const index = !wear.unit && wear.index !== null && `Index ${wear.index.toFixed(1)}`;
  const value = wear.value === null ? index || "Unknown" : amount(wear.value, wear.unit, wear.limit ?? wear.value);
  const left = wear.remaining_strokes !== null && `${roughly(wear.remaining_strokes)} left`;
  return html(
    `button.card.${toneOf(wear, now)}`,
    { "data-station": wear.station, "aria-pressed": String(isChosen) },
    html("span.heading", html("span.name", wear.station), html("span", left)),
    html("b", value),
    bar(wear, now),
    wear.value === null && !index && html("span.fine", whyUnknown(wear, now)),
    (wear.force || wear.camera) && html("span.fine", sensors(wear)),
  );
}
