// What each button asks before it acts. `fields` turns the answers into the command's fields.

import { html } from "./dom.js";
import { unit } from "./format.js";

const NUMBER = { inputmode: "decimal", pattern: String.raw`\s*\d+([.,]\d+)?\s*`, title: "A number, such as 85 or 0.12" };

function input(label, name, attributes) {
  return html("label", label, html("input", { name, maxlength: 128, autocomplete: "off", autocapitalize: "off", ...attributes }));
}

/** Where there is a choice, nothing is preselected unless it is named, so that a hasty tap picks nothing. */
function choice(label, name, options, selected) {
  const option = ([value, words]) =>
    html("label", html("input", { type: "radio", name, value, required: true, checked: value === selected }), words);
  return html("fieldset", html("legend", label), options.map(option));
}

function station(state, label, ...more) {
  const names = state.stations.map((each) => each.station).sort();
  return names.length > 1 && choice(label, "station", [...more, ...names.map((name) => [name, name])]);
}

export const FORMS = {
  regrind: (state) => ({
    title: `Was ${state.tool} reground?`,
    body: [html("p", "This starts a new life: the wear and the stroke count begin anew."), station(state, "What was reground", ["", "The whole tool"])],
    verb: "Yes, start a new life",
    isGrave: true,
    fields: (answers) => ({ station: answers.station || null }),
  }),
  mount: () => ({
    title: "Change the tool",
    body: [
      input("Tool", "tool", { required: true }),
      choice("Its condition", "condition", [
        ["", "As it was when it was taken out"],
        ["new", "New or freshly ground: start a new life"],
        ["unknown", "Not known: forget its wear"],
      ], ""),
    ],
    verb: "Mount it",
    fields: (answers) => ({ tool: answers.tool.trim(), condition: answers.condition || null }),
  }),
  inspect: (state) => ({
    title: `Inspection of ${state.tool}`,
    body: [
      station(state, "Station"),
      input("Measured wear", "wear", { required: true, ...NUMBER }),
      choice("Unit", "unit", ["um", "mm", "pct"].map((name) => [name, unit(name)]), state.wear.unit),
    ],
    verb: "Record it",
    fields: (answers) => ({ station: answers.station, wear: Number(answers.wear.replace(",", ".")), unit: answers.unit }),
  }),
  set_context: ({ context }) => ({
    title: "Job and coil",
    body: [input("Job", "job", { value: context.job }), input("Coil", "coil", { value: context.coil })],
    verb: "Set them",
    fields: (answers) => ({ job: answers.job.trim(), coil: answers.coil.trim() }),
  }),
  setup_mode: ({ setup_mode: isOn }) => ({
    title: isOn ? "End setup mode?" : "Start setup mode?",
    body: html("p", isOn ? "Strokes are judged again." : "Strokes are counted and not judged, until you end it."),
    verb: isOn ? "End it" : "Start it",
    fields: () => ({ on: !isOn }),
  }),
  teach: () => ({
    title: "Teach the envelope again?",
    body: html("p", "The next strokes become the reference, so they must be good ones. The wear carries on."),
    verb: "Teach",
    fields: () => ({}),
  }),
  undo_regrind: (state) => ({
    title: `Undo the last regrind of ${state.tool}?`,
    body: html("p", "The strokes since then count towards the life before."),
    verb: "Undo it",
    isGrave: true,
    fields: () => ({}),
  }),
};
