// Asks the agent twice a second, and draws the answer. A slow browser simply asks less often.

import { drawAlarms } from "./alarms.js";
import { drawButtons, followPress, wireButtons } from "./buttons.js";
import { drawCurve } from "./curve.js";
import { byId, onTap } from "./dom.js";
import { drawHeader, drawStale } from "./header.js";
import { drawEvents, drawHealth } from "./health.js";
import { drawHistory } from "./history.js";
import { get, hasToken, keepToken } from "./link.js";
import { drawPhoto } from "./photo.js";
import { drawWear } from "./wear.js";

const ASK_MS = 500;
const SILENT_MS = 4000;
const HISTORY_MS = 2000;

let now = null;
let answeredAt = 0;
let [asked, answered] = [0, 0];
const noDetails = () => ({ curve: {}, fault: {}, photo: {}, history: {} });
let details = noDetails();
const chosen = { station: null, channel: null, view: null };

function draw() {
  if (!now) return;
  // Not performance.now(), which stands still while a tablet sleeps.
  const silentMs = Math.abs(Date.now() - answeredAt);
  const silentS = silentMs > SILENT_MS ? silentMs / 1000 : null;
  const isStale = silentS !== null || now.stuck_s !== null;
  const history = details.history.value?.life === now.state.life ? details.history.value : null;
  const wear = now.state.stations.find((each) => each.station === chosen.station) ?? now.state.wear;
  drawHeader(now, isStale);
  drawStale(silentS, now.stuck_s);
  drawAlarms(now, isStale);
  drawWear(now, wear.station);
  drawButtons(now, isStale);
  drawPhoto(now, details.photo.value);
  drawCurve(now, details[chosen.view ?? "curve"].value, chosen);
  drawHistory(now, wear, history?.traces[wear.station]);
  drawHealth(now);
  drawEvents(details.history.value?.events ?? []);
}

/** Fetches a detail when its `key` has changed, beside the main figures, so that it never holds them up. */
async function follow(name, key, restMs = 0) {
  const detail = details[name];
  if (key === detail.key || detail.isBusy || performance.now() < detail.restsUntil) return;
  detail.isBusy = true;
  const value = await get(name).catch(() => undefined);
  Object.assign(detail, { isBusy: false, restsUntil: performance.now() + restMs });
  if (value === undefined) return; // the next round tries again
  Object.assign(detail, { key, value });
  draw();
}

async function ask() {
  const number = ++asked;
  let answer;
  try {
    answer = await get("now");
  } catch (error) {
    if (error.status === 401) showSignIn(true);
    return;
  }
  if (number < answered) return; // overtaken by the one that followed a command
  if (now && answer.edition !== now.edition) return location.reload();
  if (now && answer.health.run !== now.health.run) details = noDetails();
  [now, answered, answeredAt] = [answer, number, Date.now()];
  if (!now.fault) chosen.view = null;
  showSignIn(false);
  followPress(now);
  draw();
  follow("curve", now.stroke?.id);
  if (chosen.view) follow("fault", now.fault.id);
  follow("photo", now.part?.id);
  follow("history", now.revision, HISTORY_MS);
}

function showSignIn(isNeeded) {
  byId("sign-in").hidden = !isNeeded;
  byId("page").hidden = isNeeded;
  byId("token-refused").hidden = !(isNeeded && hasToken());
}

async function keepAsking() {
  try {
    if (!document.hidden) await ask();
  } finally {
    setTimeout(keepAsking, ASK_MS);
  }
}

// For a display without a keyboard. A fragment is never sent to a server.
if (location.hash.startsWith("#token=")) {
  keepToken(decodeURIComponent(location.hash.slice("#token=".length)));
  window.history.replaceState(null, "", location.pathname);
}
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(byId("token").value);
  event.target.reset();
});
for (const [key, parent] of [["station", "stations"], ["channel", "channels"], ["view", "views"]]) {
  onTap(byId(parent), key, (name) => {
    chosen[key] = chosen[key] === name ? null : name;
    draw();
  });
}
wireButtons(ask);
addEventListener("resize", draw);
byId("history-chart").addEventListener("pointerdown", () => requestAnimationFrame(draw));
document.addEventListener("visibilitychange", draw);
setInterval(draw, 1000);
keepAsking();
