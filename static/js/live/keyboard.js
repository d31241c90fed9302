// Where the keyboard goes on the solver's page: to the desktop, unless the person is using a field or a dialog.

import { $ } from "../dom.js";

export function steerKeyboard(keysIn) {
  const toDesktop = () => $("dialog[open], .menu[open]") || keysIn.focus({ preventScroll: true });

  // Once the button has done its work, which may be to open a dialog or a menu
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button, summary");
    if (button && !button.form) setTimeout(toDesktop);
  });
  document.addEventListener("close", toDesktop, { capture: true });

  // Every other key, Tab included, belongs to the desktop.
  addEventListener(
    "keydown",
    (event) => {
      if (!(event.key === "Enter" && event.ctrlKey && event.altKey)) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.repeat) return;
      if (event.target === keysIn) $(".submit :is(#answer, .primary)").focus();
      else toDesktop();
    },
    { capture: true },
  );
}
