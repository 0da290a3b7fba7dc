// The last part as the camera saw it.

import { drawNothing } from "./chart.js";
import { byId, html, show } from "./dom.js";
import { amount, capital, count, duration, interval, joined, spaced } from "./format.js";
import { explain } from "./words.js";

const OF_PHOTOS = { no_model: "There is no model for photos yet.", model_mismatch: "The model does not fit this camera." };

export function drawPhoto(now, photo) {
  const card = byId("photo");
  card.hidden = !now.health.camera;
  if (!now.part || !photo) {
    for (const id of ["photo-note", "photo-result"]) show(byId(id));
    return drawNothing(byId("photo-frame"), "No photo since the agent started.");
  }
  const { message, jpeg } = photo;
  const isOfEarlierLife = message.life !== now.state.life;
  card.classList.toggle("old", now.part.is_old || isOfEarlierLife);
  const age = isOfEarlierLife ? "of an earlier life" : now.part.is_old && `${duration(now.part.age_s)} ago`;
  show(byId("photo-note"), joined(message.stroke !== null && `Stroke ${count(message.stroke)}`, age));
  show(byId("photo-frame"), html("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: "The last part" }));
  show(byId("photo-result"), result(message));
}

function result(message) {
  const { label, confidence, value, quantity, quality } = message;
  const reason = OF_PHOTOS[quality.find((word) => word in OF_PHOTOS)] ?? explain(quality) ?? quality.map(spaced).join(", ");
  if (label === null) return [html("b", "No result"), html("span", reason)];
  const measured = value !== null && `${capital(spaced(quantity ?? "wear"))} ${amount(value, message.unit, message.high)}`;
  const sure = confidence !== null && `${Math.floor(100 * confidence)} % sure`;
  return [
    html("b", measured || label),
    html("span", measured ? joined(interval(message), `class ${label}`) : sure),
    reason && html("span", reason),
  ];
}
