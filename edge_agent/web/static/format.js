// Figures as text. Thousands are set apart by a space, which reads the same in every country.

const UNITS = new Map([["um", "µm"], ["pct", "%"]]);

export const unit = (name) => UNITS.get(name) ?? name ?? "";
export const sentence = (message) => message.replace(/(\d) (um|pct)\b/g, (_, digit, name) => `${digit} ${unit(name)}`);
export const spaced = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const count = (number) => number.toLocaleString("en-US").replaceAll(",", "\u202f");

/** With the decimals that give `scale` three digits, so that they do not change as the value grows. */
export function figure(value, scale = value) {
  const decimals = scale ? 2 - Math.floor(Math.log10(Math.abs(scale))) : 0;
  return value.toFixed(Math.max(0, Math.min(4, decimals)));
}

export const amount = (value, name, scale) => `${figure(value, scale)}\u00a0${unit(name)}`.trimEnd();

export function interval({ low, high, unit: name }, scale = high) {
  return low == null || high == null ? "" : `${figure(low, scale)} to ${amount(high, name, scale)}`;
}

/** Rounded down to three digits, since a forecast knows no more. */
export function roughly(strokes) {
  const step = 10 ** Math.max(0, String(strokes).length - 3);
  return count(Math.floor(strokes / step) * step);
}

export function duration(seconds) {
  if (seconds < 100) return `${Math.round(seconds)}\u00a0s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)}\u00a0min`;
  if (seconds < 48 * 3600) return `${(seconds / 3600).toFixed(seconds < 36000 ? 1 : 0)}\u00a0h`;
  return `${Math.round(seconds / 86400)}\u00a0days`;
}

export function clock(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : { day: "numeric", month: "short" };
  return date.toLocaleString("en-GB", { ...day, hour: "2-digit", minute: "2-digit" });
}
