// The health of sensor, camera, broker and recorder, and the latest events.

import { byId, html, show } from "./dom.js";
import { amount, clock, count, duration, joined, sentence } from "./format.js";
import { hasForce } from "./words.js";

const OVERDUE_S = 15; // the agent sums up its health every ten seconds
const megabytes = (bytes) => `${count(Math.round(bytes / 1e6))} MB`;

export function drawHealth(now) {
  const { health } = now;
  const parts = {
    Sensor: hasForce(now) ? sensor(health.source) : ["off", "None"],
    Camera: camera(health.camera),
    Broker: broker(health.broker, health.outbox),
    Recorder: recorder(health.recorder),
  };
  const told = [...Object.values(parts).flat(), ...now.alarms.map((alarm) => alarm.message)];
  const others = health.problems.filter((problem) => !told.includes(problem));
  const model = now.state.model ? `Model ${now.state.model}` : "No model";
  const uptime = `Up for ${duration(health.uptime_s + now.health_age_s)}`;
  const age = joined(health.box, now.health_age_s > OVERDUE_S && `health as of ${duration(now.health_age_s)} ago`);
  parts.Agent = [others.length ? "bad" : "good", uptime, ...others, model, age];
  show(byId("health"), Object.entries(parts).map(tile));
}

function tile([name, [tone, verdict, ...lines]]) {
  return html(
    `div.card.${tone}`,
    html("h2", name),
    html("p.verdict", html("span.dot"), verdict),
    lines.map((line) => line && html("p", line)),
  );
}

function sensor({ kind, simulated, connected, fault, sample_rate_hz, measured_rate_hz, gaps, sensors }) {
  const about = joined(kind, `${count(Math.round(measured_rate_hz ?? sample_rate_hz))} Hz`, gaps && `gaps: ${gaps}`);
  if (connected === false) return [fault ? "bad" : "off", fault ? "No signal" : "Connecting", fault, about];
  const findings = sensors.flatMap((each) => Object.values(each.findings));
  const figures = sensors.map(({ name, noise_kn, range_share }) =>
    joined(name, noise_kn !== null && `noise ${amount(noise_kn, "kN")}`, range_share !== null && `${Math.round(100 * range_share)} % of range`),
  );
  const verdict = findings.length ? "Faulty" : connected ? "Measuring" : simulated ? "Simulated" : "No device";
  return [findings.length ? "bad" : connected ? "good" : "off", verdict, ...findings, about, ...figures];
}

function camera(health) {
  if (!health) return ["off", "None"];
  const { kind, connected, fault, unusable, frame_size, photos, measured_delay_ms } = health;
  const losses = ["flagged", "unpaired", "dropped", "unreadable"].map((how) => health[how] && `${count(health[how])} ${how}`);
  const lines = [
    joined(kind, frame_size?.join(" × "), measured_delay_ms !== null && `delay ${Math.round(measured_delay_ms)} ms`),
    joined(`Photos: ${count(photos)}`, ...losses),
  ];
  if (fault || unusable) return ["bad", fault ? "No pictures" : "Unusable", fault ?? unusable, ...lines];
  return connected ? ["good", "Connected", ...lines] : ["off", "Connecting", ...lines];
}

function broker({ connected, problem }, { waiting, dropped }) {
  const backlog = joined(`${count(waiting)} waiting to be sent`, dropped && `${count(dropped)} dropped`);
  return [problem ? "bad" : connected ? "good" : "off", connected ? "Connected" : "Not connected", problem, backlog];
}

function recorder(health) {
  if (!health) return ["off", "Off"];
  const used = joined(`${megabytes(health.used_bytes)} used`, health.dropped && `${count(health.dropped)} lost`);
  return health.problem ? ["bad", "Has a problem", health.problem, used] : ["good", "Recording", used];
}

export function drawEvents(events) {
  const row = ([time, , message]) => html("li", html("time", clock(time)), html("span", sentence(message)));
  show(byId("event-list"), [...events].reverse().map(row));
}
