// The band of alarms, the urgent ones first.

import { byId, html, show } from "./dom.js";
import { capital, clock, duration, joined, sentence, spaced } from "./format.js";
import { alarmTitle, isUrgent } from "./words.js";

const MOST_LARGE = 3; // more would push the wear off the screen
const RECENT_FAULT_S = 600;

export function drawAlarms(now, isStale) {
  // Past the limit, the warning says nothing new about that station.
  const worn = now.alarms.find((alarm) => alarm.name === "wear_limit")?.stations ?? [];
  const alarms = now.alarms
    .filter((alarm) => alarm.name !== "wear_warning" || alarm.stations.some((each) => !worn.includes(each)))
    .sort((one, other) => isUrgent(other.name) - isUrgent(one.name) || one.name.localeCompare(other.name));
  const bands = alarms.map((alarm) => band(alarm, now.commands, isStale));
  byId("alarms").classList.toggle("many", alarms.length > MOST_LARGE);
  show(byId("alarms"), bands.length || isStale ? bands : calm(now));
}

function calm({ fault, health }) {
  const lately = fault?.age_s < RECENT_FAULT_S && `${capital(spaced(fault.kind))} ${duration(fault.age_s)} ago.`;
  const notes = html("p", lately && html("b", lately), health.problems.map((problem) => html("small", problem)));
  return html("div.band.calm", html("strong", "No alarms"), notes);
}

function band({ name, message, time, acknowledged }, hasCommands, isStale) {
  return html(
    `div.band.${isUrgent(name) ? "urgent" : "warning"}.${acknowledged ? "acknowledged" : ""}`,
    html("strong", alarmTitle(name)),
    html("p", sentence(message), html("small", joined(`Since ${clock(time)}`, acknowledged && "acknowledged"))),
    hasCommands && !acknowledged && html("button", { "data-alarm": name, disabled: isStale }, "Acknowledge"),
  );
}
