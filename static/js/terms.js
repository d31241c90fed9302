// Shows the meaning of a `.term` on hover, focus or tap. It imports nothing, as the offline report inlines it.

const tip = Object.assign(document.createElement("div"), { className: "term-meaning", role: "tooltip", popover: "manual" });
const EDGE = 8;
let explained = null;

function hideMeaning() {
  explained = null;
  tip.remove();
}

function placeMeaning() {
  if (!explained?.isConnected) return hideMeaning();
  const { left, top, bottom } = explained.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  tip.style.left = `${Math.max(Math.min(left, clientWidth - tip.offsetWidth - EDGE), EDGE)}px`;
  tip.style.top = `${bottom + tip.offsetHeight + EDGE < clientHeight ? bottom : top - tip.offsetHeight}px`;
}

function showMeaning({ target }) {
  const term = target.closest?.(".term");
  if (!term) return target === tip || hideMeaning();
  if (term === explained) return;
  explained = term;
  tip.textContent = term.getAttribute("aria-description");
  (term.closest("dialog, main") ?? document.body).append(tip);
  tip.showPopover();
  placeMeaning();
}

for (const type of ["pointerover", "focusin", "click"]) document.addEventListener(type, showMeaning);
document.addEventListener("keydown", ({ key }) => key === "Escape" && hideMeaning());
addEventListener("scroll", placeMeaning, { capture: true, passive: true });
