// The band of alarms, the urgent ones first.

import { byId, html, show } from "./dom.js";
import { clock, joined, sentence } from "./format.js";
import { alarmTitle, isUrgent } from "./words.js";

export function drawAlarms(now, isStale) {
  // Past the limit, the warning says nothing new about that station.
  const worn = now.alarms.find((alarm) => alarm.name === "wear_limit")?.stations ?? [];
  const alarms = now.alarms
    .filter((alarm) => alarm.name !== "wear_warning" || alarm.stations.some((each) => !worn.includes(each)))
    .sort((one, other) => isUrgent(other.name) - isUrgent(one.name) || one.name.localeCompare(other.name));
  const calm = !alarms.length && !isStale && html("div.band.calm", html("strong", "No alarms"));
  show(byId("alarms"), calm, alarms.map((alarm) => band(alarm, now.commands, isStale)));
}

function band({ name, message, time, acknowledged }, hasCommands, isStale) {
  return html(
    `div.band.${isUrgent(name) ? "urgent" : "warning"}.${acknowledged ? "acknowledged" : ""}`,
    html("strong", alarmTitle(name)),
    html("p", sentence(message), html("small", joined(`Since ${clock(time)}`, acknowledged && "acknowledged"))),
    hasCommands && !acknowledged && html("button", { "data-alarm": name, disabled: isStale }, "Acknowledge"),
  );
}
