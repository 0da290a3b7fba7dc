// The agent's terms in the press shop's words. A term that is not listed is shown as it is.

import { capital, spaced } from "./format.js";

const ALARMS = {
  wear_limit: "Regrind now",
  stroke_fault: "Faulty strokes",
  wrong_tool: "Wrong tool?",
  device_lost: "No force signal",
  sensor_dead: "Sensor dead",
  database_corrupt: "State damaged",
  wear_warning: "Plan a regrind",
  friction: "High friction",
  sensors_disagree: "Sensors disagree",
  model_mismatch: "Model does not fit",
  sensor_saturated: "Sensor overloaded",
  sensor_drift: "Sensor drifts",
  camera_lost: "No camera",
  camera_unusable: "Photos unusable",
  duplicate_press: "Press name used twice",
  reload_refused: "Config refused",
  clock_unset: "Clock not set",
};
const URGENT = Object.keys(ALARMS).slice(0, Object.keys(ALARMS).indexOf("wear_warning"));

// In the order in which they explain a missing figure.
const UNKNOWN = {
  model_mismatch: "The model does not fit this signal.",
  wrong_tool: "The signal does not fit this tool.",
  stroke_fault: "Stroke after stroke is faulty.",
  sensors_disagree: "Force and camera disagree. Clean the lens, and enter an inspection.",
  no_model: "This tool has no wear model yet.",
  setup: "Setup mode is on, so nothing is judged.",
  clipped: "The force is beyond the sensor's range.",
  missing_samples: "Samples are missing from the strokes.",
  too_short: "The strokes are too short to measure.",
  unfamiliar: "This is unlike anything that the model was trained on.",
  dark: "The photo is too dark.",
  bright: "The photo is too bright.",
  blurred: "The photo is blurred.",
  empty: "The photo shows no part.",
  frozen: "The camera sends the same picture again and again.",
  wrong_size: "The photo has another shape than the model was trained on.",
  wrong_scale: "The part looks larger or smaller than the model was trained on.",
  model_changed: "The model was changed while the photo was judged.",
  stale: "The photo came too late.",
  no_station: "The config does not say which station the camera sees.",
  earlier_life: "The part is from before the last regrind or change of tool.",
  teaching: "Teaching: the reference is being taken.",
  unknown_start: "The wear at the start is not known. Enter an inspection or a regrind.",
  no_envelope: "No channel's curve repeats, so there is no envelope.",
};

const STAGES = { run_in: "running in", steady: "steady wear", accelerated: "wearing fast" };

export const alarmTitle = (name) => ALARMS[name] ?? capital(spaced(name));
export const isUrgent = (name) => URGENT.includes(name);
export const stage = (name) => name && (STAGES[name] ?? spaced(name));
export const explain = (quality) => UNKNOWN[Object.keys(UNKNOWN).find((word) => quality.includes(word))];

/** What holds for the mounted tool now. The last stroke's words count only if it was of this life. */
export function qualityOf(now) {
  const last = hasForce(now) ? now.stroke : now.part;
  const words = [...now.state.alarms, ...(now.state.setup_mode ? ["setup"] : [])];
  return last?.life === now.state.life ? [...words, ...last.quality.filter((word) => word !== "setup")] : words;
}

export const hasForce = (now) => now.health.source.kind !== "none";

export function whyUnknown(wear, now) {
  const words = qualityOf(now);
  if (!wear.unit && wear.index === null && words.includes("teaching")) {
    return `${explain([...words, "no_model"])} The index begins when teaching ends.`;
  }
  return explain(wear.unit ? words : [...words, "no_model"]) ?? `Waiting for ${hasForce(now) ? "strokes" : "photos"}.`;
}
