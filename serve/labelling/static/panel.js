// The side panel: the page's kind and fields, and the state of the model.

import { colourOf } from "./painter.js";
import { byId, element, percent, written } from "./shell.js";

// The fields' keys, in order: digits, then the letters that mean nothing else here.
export const FIELD_KEYS = "1234567890qwetyuiopadfghjlxcbnm";

function noteOn(value, field) {
  if (!value.ranges.length) return element("small", { className: "trouble" }, "not found on the page");
  if (value.normal === null) return element("small", { className: "trouble" }, `not a valid ${field.type}`);
  const normal = written(value.normal);
  const telling = ["date", "isbn", "price"].includes(field.type) && normal !== value.text;
  return telling && element("small", {}, normal);
}

function valuesOf(field, key, actions) {
  if (field.state === "unknown") return [key ? `select it, press ${key}` : "select it, click the name"];
  const chip = (text, index, className) =>
    element(
      "span",
      { className },
      element("span", { className: "value", dir: "auto", onclick: () => actions.reveal(field.name) }, text),
      element("button", { title: "Remove", onclick: () => actions.remove(field.name, index) }, "×"),
    );
  if (!field.values.length) return [chip(field.state === "labelled" ? "absent" : "none found", 0, "chip none")];
  return [
    ...field.values.flatMap((value, index) => [chip(value.text, index, "chip"), noteOn(value, field)]),
    field.confidence !== null && element("small", { title: "Confidence" }, percent(field.confidence)),
  ];
}

function rowOf(field, number, actions) {
  const key = FIELD_KEYS[number]?.toUpperCase();
  const absent = `Mark as absent${key ? ` (Shift+${key})` : ""}`;
  const row = element(
    "div",
    { className: `field ${field.state}`, id: `field-${field.name}` },
    element(
      "button",
      { className: "name", title: "Label the selected text", onclick: () => actions.label(field.name) },
      element("kbd", {}, key ?? "·"),
      field.name,
    ),
    element("div", { className: "values" }, ...valuesOf(field, key, actions)),
    element(
      "button",
      { className: "absent", title: absent, ariaLabel: absent, onclick: () => actions.absent(field.name) },
      "∅",
    ),
  );
  row.style.setProperty("--colour", colourOf(number));
  return row;
}

export function showPanel(state, actions) {
  const { page, done, skipped, left } = state;
  const kinds = (page?.kinds ?? []).map((kind) =>
    element("button", { ariaPressed: kind === page.kind, onclick: () => actions.kind(kind) }, kind),
  );
  const heading = element("span", { className: "faint" }, "Kind", element("kbd", {}, "K"));
  byId("kinds").replaceChildren(...(page ? [heading, ...kinds] : []));
  byId("fields").replaceChildren(
    ...(page?.warnings ?? []).map((text) => element("p", { className: "trouble" }, text)),
    ...(page?.fields ?? []).map((field, number) => rowOf(field, number, actions)),
  );
  const remark = { done: " (labelled)", skipped: " (skipped)" }[page?.status] ?? "";
  byId("source").textContent = page ? page.name + remark : "";
  byId("counts").textContent = `${done} labelled · ${skipped ? `${skipped} skipped · ` : ""}${left} left`;
  Object.assign(byId("progress"), { max: done + skipped + left || 1, value: done + skipped });
  byId("corpus").textContent = state.corpus;
  byId("revisit").hidden = !skipped;
  byId("undo").disabled = !state.can_undo;
  byId("back").disabled = !state.can_go_back;
  for (const id of ["accept", "skip", "plain"]) byId(id).disabled = !page;
}

export function showModel({ name, training }, labelled) {
  const { running, stage, done, total, warnings, error } = training;
  const idle = name ? `Suggestions: ${name} model` : "No model yet: label a few pages, then retrain";
  byId("training").textContent = running ? `${stage}… ${total ? percent(done / total) : ""}` : idle;
  byId("retrain").disabled = running || !labelled;
  byId("notes").replaceChildren(
    ...(error ? [element("li", { className: "trouble" }, error)] : []),
    ...warnings.map((text) => element("li", { className: "faint" }, text)),
  );
}
