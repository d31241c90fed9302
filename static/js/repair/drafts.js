// The queue of mined drafts, by keyboard.

import { $ } from "../dom.js";
import { bind } from "../keys.js";
import "./diffs.js";

const issue = () => $("#problem-statement");
const press = (action) => $(`#draft button[value="${action}"]`)?.click();
let isSubmitted = false;

if (issue()) {
  bind("j", "Next draft", () => $(".queue [rel=next]")?.click());
  bind("k", "Previous draft", () => $(".queue [rel=prev]")?.click());
  bind("e", "Edit the issue", () => issue().focus());
  bind("a", "Approve", () => press("approve"));
  bind("r", "Reject", () => press("reject"));
  $(".queue > nav").scrollTop = $(".queue > nav [aria-current]").offsetTop - 80;
  $("#draft").addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.target.blur();
  });
  $("#draft").addEventListener("submit", () => {
    isSubmitted = true;
  });
  addEventListener("beforeunload", (event) => {
    if (!isSubmitted && issue().value !== issue().defaultValue) event.preventDefault();
  });
}
