// The labelling page. Every control has a key.

import { diffBlock } from "../diff.js";
import { $, $$, pageData, toast } from "../dom.js";
import { bind } from "../keys.js";
import { Player } from "../replay/player.js";
import "./controls.js";
import { Draft } from "./draft.js";
import { Notes } from "./notes.js";

const { content, others, preload, preview } = pageData("label");
const form = $("#label-form");
for (const patch of $$("pre[data-diff]")) patch.replaceWith(diffBlock(patch.textContent));
const player = new Player($(".episode"), pageData("player"));
const draft = preview ? { changed() {} } : new Draft(content);
const notes = new Notes(content.notes, others, player, () => draft.changed());

const radios = (name) => $$(`[name=${name}]`, form);
const valueIn = (radio) => (radio.name === "kind_id" ? Number(radio.value) : radio.value);

function show() {
  for (const radio of $$("[type=radio]", form)) radio.checked = content[radio.name] === valueIn(radio);
  const step = content.first_wrong_step;
  Object.assign($("#wrong-step"), { hidden: !step, textContent: `Step ${step}` }).dataset.goto = step;
}

function set(name, value) {
  content[name] = value;
  show();
  draft.changed();
}

/** Choosing the same answer again takes it back. */
function choose(radio) {
  const none = radio.name === "kind_id" ? null : "";
  set(radio.name, content[radio.name] === valueIn(radio) ? none : valueIn(radio));
}

function cycleKind(offset) {
  const kinds = radios("kind_id");
  const place = kinds.findIndex((radio) => radio.checked);
  if (kinds.length) set("kind_id", valueIn(kinds.at(place < 0 ? Math.min(offset, 0) : (place + offset) % kinds.length)));
}

async function leave(action) {
  const { next, error } = await draft.close(action);
  if (next) location.assign(next);
  if (!error) return;
  $(".toasts").replaceChildren();
  toast(error);
}

function bindChoices(name, description) {
  const keyed = radios(name).filter((radio) => radio.dataset.key);
  bind(keyed.map((radio) => radio.dataset.key), description, ({ key }) => choose(keyed.find((radio) => radio.dataset.key === key)));
}

function control(selector, key, description, action) {
  const button = $(selector);
  if (!button || button.closest("[hidden]")) return;
  if (action) button.addEventListener("click", action);
  bind(key, description, () => button.click());
}

form.addEventListener("click", ({ target }) => target.matches("[type=radio]") && choose(target));
// A control that kept the focus after a click would swallow the next key. Someone who came by Tab keeps their place.
$(".episode").addEventListener("click", ({ target, detail }) => {
  if (detail) target.closest("button, a, summary, [type=radio], [type=checkbox]")?.blur();
});
form.addEventListener("keydown", (event) => {
  const leaving = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
  if (!leaving || event.isComposing || !event.target.matches("input, textarea")) return;
  event.preventDefault();
  event.target.blur();
});
form.comment.value = content.comment;
form.comment.addEventListener("input", () => set("comment", form.comment.value));

bindChoices("done", "Really done: yes, no, unsure");
bindChoices("fault", "Whose fault: agent, check, task, environment");
bindChoices("kind_id", "Kind of failure");
bind(["[", "]"], "Previous or next kind of failure", ({ key }) => cycleKind(key === "[" ? -1 : 1));
control("#mark-wrong", "w", "This is the first wrong step", () =>
  set("first_wrong_step", content.first_wrong_step === player.number ? null : player.number),
);
control("#add-note", "x", "Add a box or a note to this step", () => notes.begin());
bind(["Delete", "Backspace"], "Remove this step's last note", () => notes.removeLast());
bind("c", "Comment; Enter or Esc ends it", () => form.comment.focus());
control("#guidelines summary", "g", "Show or hide the guidelines");
control("[data-open=dispute]", "d", "Dispute the verdict");
control("#previous", "p", "Your previous item");
control("#skip", "s", "Skip", () => leave("skip"));
control("#submit", "Enter", "Submit, and go to the next", () => leave("submit"));
show();

// The next episode's first pictures go into the browser's cache once this one's are on screen.
document.addEventListener("replay:step", () => preload.forEach((src) => Object.assign(new Image(), { fetchPriority: "low", src })), { once: true });
