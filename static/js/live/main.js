// The live page: progress, the desktop, the timer and the growing list of steps.

import { $, $$, element, pageData } from "../dom.js";
import { follow, get, post } from "../server.js";
import { wireControls, wireFullScreen } from "./controls.js";
import { Desktop } from "./desktop.js";
import { steerKeyboard } from "./keyboard.js";

const WARNING_SECONDS = 120;
const ACTIVITY_MS = 3000;
const FIRST_FRAME_MS = 500;

const page = $(".episode");
const urls = page.dataset;
const steps = $("#steps");
const desktop = new Desktop($(".screen"), urls.socket, $(".keys-in"));
let state;
let stateTime;
let leaving = false;
let lastActivity = -Infinity;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

function coverText() {
  if (state.locked_out) return ["You no longer have access to this desktop", "Your role or your groups have changed. Ask an admin if you still need it."];
  if (state.place) {
    return [`You are number ${state.place} in the queue`, `Every desktop is in use (${state.desktops} at most). Yours starts when one is free.`];
  }
  if (state.status !== "running") return [state.progress || "Waiting to start", ""];
  if (desktop.state === "elsewhere") return ["This desktop is open in another tab", ""];
  return desktop.state === "connected" ? null : ["Connecting to the desktop", ""];
}

function draw() {
  const text = coverText();
  $(".cover").hidden = !text;
  // Only a page that words its own task changes it, and that has no pictures.
  if (!$("#instruction img") && $("#instruction").textContent !== state.instruction) {
    $("#instruction").textContent = state.instruction;
  }
  if (text) [$("#cover-title").textContent, $("#cover-detail").textContent] = text;
  $("#continue-here").hidden = desktop.state !== "elsewhere";
  $("#go-home").hidden = !state.locked_out;
  $(".cover .spinner").hidden = desktop.state === "elsewhere" || state.locked_out;
  const badge = $(".episode-head .badge");
  badge.textContent = badge.dataset.state = state.status;
  for (const control of $$("[data-while-running]")) control.disabled = state.status !== "running" || state.locked_out;
  page.dataset.desktop = desktop.state;
}

function tick() {
  const since = state.status === "running" ? (performance.now() - stateTime) / 1000 : 0;
  $(".timer").textContent = clock(state.elapsed + since);
  const left = state.idle_limit - state.idle - since;
  $(".idle").hidden = !(state.in_control && since && left < Math.min(WARNING_SECONDS, state.idle_limit / 2));
  $("#idle-left").textContent = clock(Math.max(left, 0));
}

function update(fresh) {
  if (leaving) return;
  if (["finished", "abandoned"].includes(fresh.status)) return location.replace(urls.replay);
  if (state && (fresh.in_control !== state.in_control || fresh.controller !== state.controller)) return location.reload();
  [state, stateTime] = [fresh, performance.now()];
  for (const { text, reasoning, actor } of state.steps) {
    const newHands = steps.lastChild && steps.lastChild.dataset.actor !== actor && element("span", { class: "tag" }, actor);
    steps.append(element("li", { "data-actor": actor }, newHands, newHands && " ", text, reasoning && element("p", { class: "muted prose" }, reasoning)));
    steps.scrollTop = steps.scrollHeight;
  }
  if (state.status !== "running" || state.locked_out) desktop.disconnect();
  else if (desktop.state === "off") desktop.connect();
  draw();
  tick();
}

async function poll() {
  try {
    update(await get(`${urls.poll}?after=${steps.children.length}`));
  } catch (error) {
    if (![403, 404].includes(error.status)) throw error;
    update({ ...state, steps: [], locked_out: true });
  }
}

const refresh = follow([urls.topic, "queue"], poll, { every: 2000 });
const sayPresent = () => post(urls.present).then(refresh, () => {});

desktop.addEventListener("change", () => {
  draw();
  // The server may have closed the connection on purpose.
  if (desktop.state === "connecting") refresh();
  // This starts the next desktop, which would hold up the first frame of this one.
  if (desktop.state === "connected" && state.in_control) setTimeout(() => post(urls.present).catch(() => {}), FIRST_FRAME_MS);
});
// The answer to a form decides where to go next: after a reset, not to the replay of the old episode.
addEventListener("submit", (event) => (leaving = !event.defaultPrevented));
addEventListener("pageshow", (event) => event.persisted && location.reload());
update(pageData("state"));
setInterval(tick, 500);

$("#continue-here").addEventListener("click", () => desktop.connect());
$("#stay").addEventListener("click", sayPresent);
// The server sees what is done on the desktop, but not what is typed beside it.
page.addEventListener("input", ({ target, timeStamp }) => {
  if (target === desktop.keysIn || timeStamp < lastActivity + ACTIVITY_MS) return;
  lastActivity = timeStamp;
  sayPresent();
});
wireFullScreen(page, desktop);
if (desktop.keysIn) {
  wireControls(desktop, urls);
  steerKeyboard(desktop.keysIn);
}
