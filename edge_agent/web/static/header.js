// Which press and tool this is, whether it runs, and whether the page is still live.

import { byId, html, show } from "./dom.js";
import { count, duration, joined } from "./format.js";
import { hasForce, qualityOf } from "./words.js";

export function drawHeader(now, isStale) {
  const { press, tool, stroke, context, setup_mode } = now.state;
  const isCounted = hasForce(now) || stroke > 0;
  const [tone, activity] = isStale ? ["off", "Not live"] : activityOf(now);
  document.title = `${press} · presswear`;
  show(
    byId("header"),
    html("h1", html("span.press", press), html("span.tool", tool)),
    html("p.context", joined(context.job && `Job ${context.job}`, context.coil && `Coil ${context.coil}`)),
    html(
      "p.flags",
      now.simulated && html("span.flag.simulated", "Simulated data"),
      setup_mode && html("span.flag.mode", "Setup mode"),
      qualityOf(now).includes("teaching") && html("span.flag.mode", "Teaching"),
    ),
    html(`p.activity.${tone}`, html("span.dot"), joined(activity, isCounted && `stroke ${count(stroke)}`)),
  );
}

function activityOf(now) {
  if (!hasForce(now)) {
    if (!now.part) return ["off", "No photo yet"];
    return now.part.is_old ? ["off", `No photo for ${duration(now.part.age_s)}`] : ["good", "Running"];
  }
  // Without a signal, nobody knows whether the press stands.
  if (now.health.source.connected === false) return ["off", "Not measuring"];
  if (!now.stroke) return ["off", "No stroke yet"];
  const { is_old, age_s, period_s } = now.stroke;
  if (is_old) return ["off", `Standing for ${duration(age_s)}`];
  return ["good", joined("Running", period_s && `${Math.round(60 / period_s)}/min`)];
}

export function drawStale(silentS, stuckS) {
  const ageS = silentS ?? stuckS;
  byId("stale").hidden = ageS === null;
  byId("live").classList.toggle("stale", ageS !== null);
  if (ageS === null) return;
  show(
    byId("stale"),
    html("strong", silentS === null ? "The agent is stuck" : "No connection"),
    html("p", `Nothing new for ${duration(ageS)}. The figures below are old, and new alarms are not shown.`),
  );
}
