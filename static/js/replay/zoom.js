// Shows the frames at a size of their own, to be scrolled, in place of fitting them to the stage.

import { $, remember } from "../dom.js";
import { bind } from "../keys.js";

export function wireZoom(root) {
  const choice = $("[data-picture-size]", root);
  if (!choice) return;
  const frames = $(".frames", root);
  const showAction = () => choice.value && $(".marker .dot", frames)?.scrollIntoView({ block: "center", inline: "center" });

  function apply() {
    frames.classList.toggle("zoomed", Boolean(choice.value));
    frames.style.setProperty("--zoom", choice.value / 100);
    if (choice.value) frames.tabIndex = 0;
    else frames.removeAttribute("tabindex");
    remember({ size: choice.value });
    showAction();
  }

  function toggle() {
    choice.value = choice.value ? "" : "100";
    apply();
  }

  choice.addEventListener("change", apply);
  frames.addEventListener("dblclick", toggle);
  bind("Z", "Show the screenshot at full size, or fit it", toggle);
  document.addEventListener("replay:step", () => {
    choice.hidden = frames.hidden;
    showAction();
  });
  const asked = new URLSearchParams(location.search).get("size");
  choice.value = [...choice.options].some(({ value }) => value === asked) ? asked : "";
  apply();
}
