// What every page does, asked for through data- attributes.

import { $, $$, toast } from "./dom.js";
import { bind } from "./keys.js";
import { follow } from "./server.js";
import "./terms.js";

const CLICKS = {
  "data-theme-switch"() {
    const root = document.documentElement;
    const dark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
    document.dispatchEvent(new Event("themechange"));
  },
  "data-dismiss": (button) => button.closest(".notice").remove(),
  "data-open": (button) => document.getElementById(button.dataset.open).showModal(),
  "data-close": (button) => button.closest("dialog").close(),
  async "data-copy"(button) {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      toast("The browser does not allow copying here. Press Ctrl+C.", "warning");
    }
  },
  async "data-copy-address"() {
    try {
      await navigator.clipboard.writeText(location.href);
      toast("Copied. It opens this view for anyone with an account.", "success");
    } catch {
      toast("The browser does not allow copying here. Copy the page's address.", "warning");
    }
  },
};

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => document.dispatchEvent(new Event("themechange")));

document.addEventListener("click", ({ target }) => {
  for (const [attribute, act] of Object.entries(CLICKS)) {
    const button = target.closest(`[${attribute}]`);
    if (button) act(button);
  }
  for (const menu of $$(".menu[open]")) {
    if (!menu.contains(target) || target.closest(".menu > div :is(a, button)")) menu.open = false;
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-wait-for-submit]")) return;
  if (target.matches("[data-submit-on-change] :is(select, [type=checkbox])")) target.form.requestSubmit();
});

for (const notice of $$(".toasts .success")) setTimeout(() => notice.remove(), 6000);

// The keyboard can scroll a table only if it can reach it.
const overflow = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});
for (const table of $$(".table")) overflow.observe(table);

if ($("input[type=search]")) bind("/", "Search", () => $("input[type=search]").select());

// An element with an id and data-refresh="topic" is fetched again when the topic changes.
const live = $$("[data-refresh]");
async function refreshLiveParts() {
  if (document.hidden) return;
  const response = await fetch(location);
  if (response.status >= 500) throw new Error(`The server answered ${response.status}.`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of live) {
    const fresh = page.getElementById(part.id);
    if (fresh && !isInUse(part) && fresh.innerHTML !== part.innerHTML) replaceContent(part, fresh);
  }
}

function isInUse(part) {
  if (part.matches(":active")) return true;
  if (!part.contains(document.activeElement)) return false;
  const edited = $$("input, textarea", part).some((field) => field.value !== field.defaultValue || field.checked !== field.defaultChecked);
  return edited || Boolean($(":is(input, select, textarea):focus, dialog[open], .menu[open]", part));
}

/** Open sections stay open, and the focus goes to the same control, or else to the part itself. */
function replaceContent(part, fresh) {
  const identity = (control) => [control.tagName, control.id, control.getAttribute("href") ?? control.value, control.textContent.replace(/[\d,.]/g, "")].join();
  const focused = part.contains(document.activeElement) && document.activeElement;
  const alike = () => $$(focused.localName, part).filter((control) => identity(control) === identity(focused));
  const place = focused && alike().indexOf(focused);
  const open = $$("details[open] > summary", part).map(identity);
  part.replaceChildren(...fresh.childNodes);
  for (const summary of $$("details > summary", part)) summary.parentNode.open ||= open.includes(identity(summary));
  if (!focused) return;
  const next = alike()[place] ?? part;
  if (next === part && part.tabIndex < 0) part.tabIndex = -1;
  next.focus({ preventScroll: true });
}
if (live.length) {
  // Such a part shows what the database does not hold, such as the queues of jobs.
  const always = Boolean($("[data-refresh-always]"));
  follow([...new Set(live.map((part) => part.dataset.refresh))], refreshLiveParts, { every: 15000, atMostEvery: 1500, always });
}
