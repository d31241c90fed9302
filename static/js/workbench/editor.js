// The task editor: checks the file as it is typed, and keeps it through a reload.

import { diffBlock } from "../diff.js";
import { $, $$, element, pageData } from "../dom.js";
import { post } from "../server.js";
import { taskForm } from "./task_form.js";

const form = $("#editor");
const text = form.elements.document;
const base = form.elements.base;
const newest = base.value;
const kept = () => `task-editor:${location.href}`;
let timer = null;
let asked = 0;

function say(words, tone) {
  Object.assign($("#finding"), { textContent: words, className: `notice ${tone}` });
}

function send(action) {
  const fields = new FormData(form);
  fields.set("action", action);
  return post(location.href, fields).catch((error) => ({ error: `${error.message} Your text is still here.` }));
}

async function check() {
  const turn = ++asked;
  const { error, lacks, warnings = [], diff, stale } = await send("check");
  if (turn !== asked) return;
  $("#warnings").hidden = !warnings.length;
  $("#warnings").replaceChildren(...warnings.map((words) => element("p", { class: "notice warning" }, words)));
  if (error) return say(error, "error");
  if (lacks.length) say(`The task file is valid, but the task cannot run here. It needs ${lacks.join("; ")}.`, "warning");
  else say("The task file is valid, and the task can run here.", warnings.length ? "" : "success");
  $("#stale").hidden = !stale;
  $("#changes").hidden = !diff;
  $("#changes div").replaceChildren(diffBlock(diff));
}

function edited() {
  $("#discard").hidden = text.value === text.defaultValue && base.value === newest;
  if ($("#discard").hidden) sessionStorage.removeItem(kept());
  else sessionStorage.setItem(kept(), JSON.stringify({ text: text.value, base: base.value }));
  clearTimeout(timer);
  timer = setTimeout(check, 250);
}

function parsed() {
  try {
    const task = JSON.parse(text.value);
    return task?.constructor === Object ? task : null;
  } catch {
    return null;
  }
}

/** Text that is no JSON object can only be mended as text. */
function show(tab) {
  const task = tab === "form" && parsed();
  const write = () => {
    text.value = JSON.stringify(task, null, 2);
    edited();
  };
  $("#task-form").replaceChildren(...(task ? taskForm(task, pageData("forms"), write) : []));
  [$("#task-form").hidden, text.hidden] = [!task, Boolean(task)];
  for (const button of $$("[data-tab]")) button.ariaPressed = (button.dataset.tab === "form") === Boolean(task);
  sessionStorage.setItem("task-editor-tab", tab);
}

function pointAt(error) {
  const [, line, column] = error.match(/^Line (\d+), column (\d+)/) ?? [];
  if (!line) return;
  const offset = text.value.split("\n").slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, column - 1);
  text.setSelectionRange(offset, offset + 1);
  text.focus();
}

form.addEventListener("input", edited);
form.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  clearTimeout(timer);
  asked++;
  const { error, next, revision } = await send("save");
  if (error) {
    say(error, "error");
    return pointAt(error);
  }
  sessionStorage.removeItem(kept());
  // The server has the draft now, so going back from the preview loses nothing.
  if (revision) history.replaceState(null, "", `?revision=${revision}`);
  location.assign(next);
});
$("#discard").addEventListener("click", () => {
  text.value = text.defaultValue;
  base.value = newest;
  show(text.hidden ? "form" : "json");
  edited();
});
for (const button of $$("[data-tab]")) button.addEventListener("click", () => show(button.dataset.tab));

for (const diff of $$("pre[data-diff]")) diff.replaceWith(diffBlock(diff.textContent));
// A draft keeps the version that it began on, or it would undo one that was committed before the reload.
const draft = JSON.parse(sessionStorage.getItem(kept()));
text.value = draft?.text ?? text.defaultValue;
base.value = draft?.base ?? newest;
show(sessionStorage.getItem("task-editor-tab") ?? "form");
edited();
