// The labelling page. It keeps no labels: each step goes to the program, which answers with the state.

import { Painter, colourOf } from "./painter.js";
import { FIELD_KEYS, showModel, showPanel } from "./panel.js";
import { byId, call, tell } from "./shell.js";

const token = location.hash.slice(1);
const painter = new Painter(byId("page"), byId("plain"));
let state = { showing: -1, page: null, done: 0 };
let model = { name: null, training: { warnings: [] } };
let pending = Promise.resolve();

function marksOf({ fields }) {
  return fields.flatMap(({ name, state, values }, number) =>
    values.flatMap(({ ranges }) =>
      ranges.map(([start, end]) => {
        return { start, end, field: name, tag: name, colour: colourOf(number), unsure: state === "suggested" };
      }),
    ),
  );
}

async function show(next) {
  const { page } = next;
  const isNew = Boolean(page?.view) && page.path !== state.page?.path;
  byId("page").hidden = !page;
  byId("finished").hidden = Boolean(page);
  if (isNew) {
    await painter.show(page.view);
    painter.document.addEventListener("keydown", onKey);
  }
  if (page) painter.paint(marksOf(page));
  if (isNew) painter.scrollTo();
  state = next;
  showPanel(state, actions);
  showModel(model, state.done);
}

function complain(error) {
  const stale = "This address is out of date: open the one that pagetag label printed.";
  tell(error.status === 401 ? stale : error.message, 15);
}

/** Steps go one at a time, in the order of the keys, each for the page that was in sight. */
function take(action, details = {}) {
  const { showing } = state;
  const headers = { "Content-Type": "application/json" };
  pending = pending.then(async () => {
    try {
      const body = JSON.stringify({ action, showing, ...(typeof details === "function" ? details() : details) });
      await show(await call("api/step", token, { method: "POST", headers, body }));
    } catch (error) {
      complain(error);
      await call("api/state", token).then(show, () => {});
    }
  });
  return pending;
}

const actions = {
  label(field) {
    const selection = painter.selection();
    if (!selection) return take("confirm", { field }).then(() => state.page && painter.reveal(field));
    painter.clearSelection();
    take("select", { field, start: selection[0], end: selection[1] });
  },
  absent: (field) => take("absent", { field }),
  remove: (field, index) => take("remove", { field, index }),
  kind: (kind) => take("kind", { kind }),
  reveal: (field) => painter.reveal(field),
};

function nextKind() {
  const { kinds, kind } = state.page;
  return { kind: kinds[(kinds.indexOf(kind) + 1) % kinds.length] };
}

const press = (id) => () => byId(id).click();
const COMMANDS = {
  enter: press("accept"),
  s: press("skip"),
  z: () => take("undo"),
  v: press("plain"),
  r: press("retrain"),
  "?": press("keys"),
  k: () => state.page && take("kind", nextKind),
  arrowleft: () => take("back"),
  arrowright: () => take("forward"),
};

/** The same with Shift, on a French keyboard's digits, and under a Cyrillic or Chinese layout. */
function keyOf({ key, code }) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code);
  if (digit) return digit[1];
  const byPlace = /^Key([A-Z])$/.exec(code);
  return (byPlace && !/^[a-z?]$/i.test(key) ? byPlace[1] : key).toLowerCase();
}

function onKey(event) {
  const key = keyOf(event);
  const withControl = event.ctrlKey || event.metaKey;
  const onButton = key === "enter" && event.target.matches?.("button:focus-visible");
  const extendsSelection = event.shiftKey && key.startsWith("arrow");
  if (event.altKey || (withControl && key !== "z") || onButton || extendsSelection || byId("help").open) return;
  const field = key.length === 1 && state.page?.fields[FIELD_KEYS.indexOf(key)]?.name;
  if (!field && !Object.hasOwn(COMMANDS, key)) return;
  event.preventDefault();
  if (event.repeat) return; // a held key must not accept pages unseen
  if (!field) COMMANDS[key]();
  else if (event.shiftKey) actions.absent(field);
  else actions.label(field);
}

async function watchModel(path = "api/model", options = {}) {
  model = await call(path, token, options);
  showModel(model, state.done);
  if (model.training.running) return setTimeout(() => watchModel().catch(complain), 700);
  if (model.generation === state.generation) return;
  while (state.page && painter.selection()) await new Promise((wake) => setTimeout(wake, 300));
  await take("refresh");
  tell("Retrained. The suggestions now come from the new model.");
}

addEventListener("keydown", onKey);
addEventListener("hashchange", () => location.reload());
// A click on a button takes neither the focus nor the selection from the page.
addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
for (const action of ["accept", "skip", "undo", "back", "revisit"]) byId(action).onclick = () => take(action);
byId("keys").onclick = () => byId("help").showModal();
byId("help").onclick = () => byId("help").close();
byId("retrain").onclick = () => watchModel("api/retrain", { method: "POST" }).catch(complain);

call("api/state", token).then(show).then(() => watchModel()).catch(complain);
