// The commands. Each is tied to the press, tool and life that the operator saw when tapping its button.

import { byId, html, onTap, show } from "./dom.js";
import { sentence } from "./format.js";
import { FORMS } from "./forms.js";
import { newId, send } from "./link.js";
import { hasForce } from "./words.js";

const DOUBLE_TAP_MS = 700;
const TOAST_MS = 6000;

const dialog = byId("dialog");
let now = null;
let asked = null; // the state that the open dialog is about, unless its command is on its way
let acknowledgedAt = -Infinity;
let toastTimer = null;

export function drawButtons(now, isStale) {
  const labels = {
    regrind: "Regrind",
    mount: "Change tool",
    inspect: "Inspection",
    set_context: "Job and coil",
    setup_mode: now.state.setup_mode ? "End setup" : "Setup mode",
    teach: hasForce(now) && "Teach",
    undo_regrind: "Undo regrind",
  };
  Object.assign(byId("buttons"), { hidden: !now.commands, disabled: isStale });
  const button = ([command, label]) => label && html("button", { "data-command": command }, label);
  show(byId("buttons"), Object.entries(labels).map(button));
}

export function followPress(answer) {
  now = answer;
  if (dialog.open && asked && ["press", "tool", "life"].some((key) => asked[key] !== now.state[key])) {
    dialog.close();
    toast({ ok: false, message: "The tool was changed or reground meanwhile. Look again before you go on." });
  }
}

function toast({ ok, message }) {
  Object.assign(byId("toast"), { hidden: false, textContent: sentence(message), className: ok ? "good" : "bad" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), TOAST_MS);
}

function open(command, refresh) {
  const [{ state }, id] = [now, newId()];
  const { title, body, verb, isGrave, fields } = FORMS[command](state);
  const cancel = html("button", { type: "button" }, "Cancel");
  const confirm = html(`button.${isGrave ? "grave" : "primary"}`, { disabled: true }, verb);
  const refusal = html("p.refusal", { role: "alert" });
  const form = html("form", html("h2", { id: "dialog-title" }, title), body, refusal, html("div.choices", cancel, confirm));
  cancel.addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (confirm.disabled) return;
    [confirm.disabled, asked] = [true, null];
    const answers = Object.fromEntries(new FormData(form));
    const reply = await send(state.press, { id, command, tool: state.tool, ...fields(answers) });
    if (reply.ok) await refresh(); // so that the next button starts from what this one did
    const isStillOpen = dialog.open && form.isConnected;
    if (reply.ok || !isStillOpen) toast(reply);
    if (!isStillOpen) return;
    if (reply.ok) return dialog.close();
    [confirm.disabled, asked, refusal.textContent] = [false, state, reply.message];
  });
  asked = state;
  dialog.replaceChildren(form);
  // The second half of a double tap must not answer the question that the first half raised.
  form.inert = true;
  dialog.showModal();
  setTimeout(() => {
    form.inert = confirm.disabled = false;
    (form.querySelector("input:not([type=radio])") ?? cancel).focus();
  }, DOUBLE_TAP_MS);
}

async function acknowledge(alarm, refresh) {
  if (performance.now() - acknowledgedAt < DOUBLE_TAP_MS) return; // another alarm may have moved up
  acknowledgedAt = performance.now();
  const { tool } = now.alarms.find((each) => each.name === alarm);
  const reply = await send(now.state.press, { id: newId(), command: "acknowledge", alarm, tool });
  if (reply.ok) await refresh();
  else toast(reply);
}

export function wireButtons(refresh) {
  onTap(byId("buttons"), "command", (command) => open(command, refresh));
  onTap(byId("alarms"), "alarm", (alarm) => acknowledge(alarm, refresh));
}
