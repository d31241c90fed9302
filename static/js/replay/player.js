// Steps through an episode in the markup of `episodes/player.html`.
// It sends "replay:step" on the document with {number, step, view}, and obeys "replay:goto" with {number, view}.

import { $, $$, remember } from "../dom.js";
import { bind } from "../keys.js";
import { detail } from "./detail.js";
import { frame, preload } from "./frame.js";
import { Steps } from "./steps.js";
import { Strip } from "./strip.js";
import { wireZoom } from "./zoom.js";

const FRAME_VIEWS = { before: ["before"], after: ["after"], both: ["before", "after"] };
const STEP_MS = 1200;

function sideOf(step, side, alone) {
  if (side === "after") return frame(step.after, `After step ${step.number}`);
  // OSWorld saves no first screen. The action is left undrawn, since it was not aimed at this one.
  if (alone && !step.before && step.after) return frame(step.after, `After step ${step.number}. The screen before it was not saved.`);
  return frame(step.before, `Before step ${step.number}`, step);
}

export class Player {
  number = 0;
  #timer = null;
  #drawing = 0;

  /** `data` is what `review.replay.player_json` returns. */
  constructor(root, data) {
    this.root = root;
    this.steps = new Steps(data);
    this.strip = new Strip($(".strip", root), this.steps, { pictures: data.has_frames, onPick: (number) => this.go(number) });
    this.views = $$("[data-view]", root).map((button) => button.dataset.view);
    const asked = new URLSearchParams(location.search).get("view");
    this.view = this.views.includes(asked) ? asked : this.views[0];
    this.#wire();
    wireZoom(root);
    this.go(data.start);
  }

  go(number, view = this.view) {
    this.pause();
    return this.#show(number, view);
  }

  play() {
    if (this.number === this.steps.count) this.#show(1, this.view);
    const advance = () => {
      this.#timer = setTimeout(() => {
        this.#show(this.number + 1, this.view);
        if (this.number < this.steps.count) advance();
        else this.pause();
      }, STEP_MS / $("[data-speed]", this.root).value);
    };
    advance();
    $("[data-play]", this.root).textContent = "Pause";
  }

  pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
    $("[data-play]", this.root).textContent = "Play";
  }

  async #show(wanted, view) {
    const { root, steps } = this;
    const number = (this.number = Math.min(Math.max(wanted, 1), steps.count));
    const drawing = ++this.#drawing;
    this.view = view;
    const step = await steps.at(number);
    const sides = (step && FRAME_VIEWS[view]) ?? [];
    const figures = await Promise.all(
      sides.map((side) => sideOf(step, side, sides.length === 1)),
    );
    // A later key press has overtaken this one.
    if (drawing !== this.#drawing) return;

    for (const button of $$("[data-view]", root)) button.setAttribute("aria-pressed", button.dataset.view === view);
    for (const panel of $$("[data-panel]", root)) panel.hidden = !panel.dataset.panel.split(" ").includes(view);
    if (figures.length) $(".frames", root).replaceChildren(...figures);
    if (step) $("[data-step-detail]", root).replaceChildren(detail(step));
    $(".position", root).textContent = `${number} / ${steps.count}`;
    root.dataset.step = number;
    this.strip.select(number);
    remember({ step: number || null, view: view === this.views[0] ? null : view });
    document.dispatchEvent(new CustomEvent("replay:step", { detail: { number, step, view } }));
    for (const near of [1, 2, -1]) {
      steps.at(number + near).then((each) => each && sides.forEach((side) => preload(each[side])));
    }
  }

  #wire() {
    const { root } = this;
    const toggle = () => (this.#timer ? this.pause() : this.play());
    const by = (offset) => () => this.go(this.number + offset);
    $("[data-play]", root).addEventListener("click", toggle);
    $("[data-previous]", root).addEventListener("click", by(-1));
    $("[data-next]", root).addEventListener("click", by(1));
    $("[data-speed]", root).addEventListener("change", ({ target }) => target.blur());
    for (const button of $$("[data-view], [data-show-view]", root)) {
      button.addEventListener("click", () => this.#show(this.number, button.dataset.view ?? button.dataset.showView));
    }
    document.addEventListener("replay:goto", ({ detail: to }) => this.go(to.number ?? this.number, to.view));

    bind(["ArrowRight", "j"], "Next step", by(1));
    bind(["ArrowLeft", "k"], "Previous step", by(-1));
    bind("Home", "First step", () => this.go(1));
    bind("End", "Last step", () => this.go(this.steps.count));
    bind(" ", "Play or pause", toggle);
    bind("v", "Next view", () => this.#show(this.number, this.views[(this.views.indexOf(this.view) + 1) % this.views.length]));
    if (this.views.includes("after")) {
      bind("b", "Before or after the action", () => this.#show(this.number, this.view === "before" ? "after" : "before"));
    }
  }
}
