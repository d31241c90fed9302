// The solver's buttons.

import { $, $$, toast } from "../dom.js";
import { post } from "../server.js";

export function wireControls(desktop, urls) {
  function send(message) {
    const sent = desktop.send(message);
    if (!sent) toast("The desktop is not connected. Try again in a moment.", "warning");
    desktop.keysIn.focus();
    return sent;
  }

  for (const button of $$("[data-shortcut]")) {
    button.addEventListener("click", () => send({ kind: "hotkey", keys: button.dataset.shortcut.toLowerCase().split("+") }));
  }
  for (const button of $$("[data-navigate]")) {
    button.addEventListener("click", () => send({ kind: "navigate", name: button.dataset.navigate }));
  }
  $("#release")?.addEventListener("click", () => send("release"));

  const dialog = $("#send-text");
  const field = $("textarea", dialog);
  function sendText(kind, text) {
    const clean = text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, "").toWellFormed();
    if (clean.length <= field.maxLength) return !clean || send({ kind, text: clean });
    toast(`That is ${clean.length} characters. Send at most ${field.maxLength} at a time.`);
    return false;
  }
  $("form", dialog).addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
    if (sendText(event.submitter.value, field.value)) field.value = "";
  });
  $("#paste").addEventListener("click", async () => {
    // Where the browser keeps its clipboard to itself, the person pastes into the dialog instead.
    const text = await navigator.clipboard?.readText().catch(() => null);
    if (text) sendText("paste", text);
    else dialog.showModal();
  });

  $("#ask-hint")?.addEventListener("click", async ({ currentTarget: button }) => {
    $("#hint").textContent = (await post(urls.hint)).text;
    $("#hint").hidden = false;
    button.hidden = $("#hint-cost").hidden = true;
  });

  const answer = $("#answer");
  if (answer) {
    const draft = `answer:${urls.poll}`;
    answer.value = sessionStorage.getItem(draft) ?? "";
    answer.addEventListener("input", () => sessionStorage.setItem(draft, answer.value));
  }
}

export function wireFullScreen(page, desktop) {
  $("#full-screen").addEventListener("click", async () => {
    if (document.fullscreenElement) return document.exitFullscreen();
    await page.requestFullscreen();
    // Where it exists, this sends even Escape and Ctrl+W to the desktop.
    if (desktop.keysIn) navigator.keyboard?.lock().catch(() => {});
    desktop.focus();
  });
}
