// The service's front page: a dropped file, painted, beside its record.

import { Painter, colourOf } from "./painter.js";
import { byId, call, element, percent, tell, written } from "./shell.js";

const painter = new Painter(byId("page"), byId("plain"));
let latest; // the file that was given last: an answer about an earlier one is dropped

function rowsOf({ record, spans }, item, fields) {
  return Object.entries(record).map(([name, value]) => {
    const label = element("span", { className: "name" }, name);
    label.style.background = colourOf(fields.indexOf(name));
    const [best] = spans[name];
    const note = `${best.from === "metadata" ? "metadata " : ""}${percent(best.confidence)}`;
    return element(
      "button",
      { className: "row", onclick: () => painter.reveal(`${item}.${name}`) },
      label,
      element("span", { className: "value", dir: "auto" }, written(value)),
      element("span", { className: "faint", title: "Confidence" }, note),
    );
  });
}

function showRecord({ result, fields }) {
  const rows = result.items?.length
    ? result.items.flatMap((item, n) => [element("h2", {}, `Item ${n + 1}`), ...rowsOf(item, n, fields)])
    : rowsOf(result, 0, fields);
  if (!rows.length) rows.push(element("p", { className: "faint" }, "No record was found on this page."));
  const warnings = (result.warnings ?? []).map((text) => element("p", { className: "trouble" }, text));
  byId("record").replaceChildren(...warnings, ...rows);
  byId("json").textContent = JSON.stringify(result, null, 2);
  byId("kind").textContent = result.kind ?? "";
  byId("engine").textContent = `read by the ${result.engine}`;
  byId("source").textContent = result.source;
}

function marksOf({ ranges, fields }) {
  return ranges.flatMap((byField, item) =>
    Object.entries(byField).flatMap(([name, places]) =>
      places.map(([start, end]) => {
        return { start, end, field: `${item}.${name}`, tag: name, colour: colourOf(fields.indexOf(name)) };
      }),
    ),
  );
}

async function open(file) {
  if (!file) return;
  latest = file;
  document.body.classList.add("busy");
  try {
    const request = { method: "POST", body: file, headers: { "Content-Type": "text/html" } };
    const answer = await call(`paint?source=${encodeURIComponent(file.name)}`, byId("token").value, request);
    if (file !== latest) return;
    tell("");
    for (const id of ["welcome", "token"]) byId(id).hidden = true;
    for (const shown of [document.querySelector("main"), byId("plain"), byId("another")]) shown.hidden = false;
    await painter.show(answer.view);
    painter.document.addEventListener("dragenter", dragging);
    painter.paint(marksOf(answer));
    painter.scrollTo();
    showRecord(answer);
  } catch (error) {
    if (error.status !== 401) return tell(`${file.name}: ${error.message}`, 12);
    byId("token").hidden = false;
    byId("token").select();
    tell("This service asks for its token. Type it in at the top.", 12);
  } finally {
    document.body.classList.remove("busy");
  }
}

function dragging(event) {
  event.preventDefault();
  document.body.classList.add("dragging");
}

addEventListener("dragover", dragging);
addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  open(event.dataTransfer.files[0]);
});
byId("choose").onclick = byId("another").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  open(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
};
byId("token").onkeydown = (event) => void (event.key === "Enter" && open(latest));
byId("as-json").onclick = ({ target }) => {
  const asJson = byId("json").hidden;
  target.ariaPressed = byId("record").hidden = asJson;
  byId("json").hidden = !asJson;
};
byId("example").textContent = `curl --data-binary @page.html ${new URL("extract", location)}`;
