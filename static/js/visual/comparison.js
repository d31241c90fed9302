// The comparison view, in the markup of `visual/comparison.html`.
// Its root sends "visual:metric" with the metric whenever one is shown, and "visual:repeat" when scored again.

import { $, $$, element, remember, toast } from "../dom.js";
import { bind } from "../keys.js";
import { follow, get, post } from "../server.js";
import { lossItem, notes, provenance } from "./losses.js";
import { drawMarks } from "./marks.js";
import { scoreGroups } from "./scores.js";
import { SIDES, Stage } from "./stage.js";

const MODES = ["side", "slider", "onion", "heat"];
const FIRST_CHOICES = ["block_match", "element_match", "pixel_diff"];

const views = [];
let lastUsed = null;

export class ComparisonView {
  url = "";
  state = null;
  selected = -1;

  constructor(root) {
    const asked = new URLSearchParams(location.search);
    this.root = root;
    this.metric = asked.get("metric");
    this.stage = new Stage($(".visual-stage", root), (zoom) => ($("output", root).value = `${Math.round(zoom * 100)}%`));
    this.setMode(MODES.includes(asked.get("compare")) ? asked.get("compare") : MODES[0]);
    this.#wire();
    if (views.push(this) === 1) bindKeys();
  }

  /** `url` comes from StoredComparison.url_for. `preview` may give two pictures, by side, to show until it is scored. */
  async show(url, preview = null) {
    if (url === this.url) return;
    Object.assign(this, { url, preview, state: null });
    this.refresh ??= follow("visual", () => this.url && (!this.state || this.state.pending) && this.#load(get));
    await this.refresh();
  }

  /** Show a message in place of a comparison. */
  say(...message) {
    this.url = "";
    this.#clear("empty", ...message);
  }

  setMode(mode) {
    this.root.dataset.mode = mode;
    for (const button of $$("[data-set-mode]", this.root)) button.ariaPressed = button.dataset.setMode === mode;
    remember({ compare: mode === MODES[0] ? null : mode });
  }

  setMetric(name) {
    this.metric = name;
    remember({ metric: name });
    this.#drawMetric();
  }

  select(index) {
    const loss = this.state?.report?.losses[this.metric]?.[index];
    const boxes = SIDES.map((side) => loss?.[side]).filter(Boolean);
    this.selected = boxes.length ? index : -1;
    this.root.classList.toggle("has-selection", boxes.length > 0);
    for (const each of $$("[data-loss]", this.root)) {
      const chosen = Number(each.dataset.loss) === this.selected;
      each.classList.toggle("is-selected", chosen);
      if (each.matches("button")) each.ariaPressed = chosen;
      if (each.matches("button") && chosen) each.scrollIntoView({ block: "nearest" });
    }
    if (boxes.length) this.stage.reveal(boxes);
  }

  async #load(send) {
    const { url } = this;
    const state = await send(url);
    if (url !== this.url) return;
    this.state = state;
    if (state.report) return this.#draw();
    if (!state.pending) return this.#clear("empty", element("strong", {}, "This pair has no score."), state.error, this.#repeatButton());
    const doing = state.status === "running" ? "Scoring…" : "Waiting to be scored…";
    const previewed = await this.#showPreview();
    if (this.state === state) this.#clear(previewed ? "preview" : "empty", element("span", { class: "spinner" }), doing);
  }

  async #showPreview() {
    const { preview } = this;
    if (!preview) return false;
    const images = SIDES.map((side) => Object.assign(new Image(), { src: preview[side] }));
    const loaded = await Promise.allSettled(images.map((image) => image.decode()));
    if (preview !== this.preview || loaded.some(({ status }) => status === "rejected")) return false;
    const [reference, candidate] = images.map((image) => [image.naturalWidth, image.naturalHeight]);
    this.stage.show(preview, { reference, candidate });
    return true;
  }

  #clear(showing, ...message) {
    const { root } = this;
    root.dataset.showing = showing;
    $(".visual-status", root).replaceChildren(...message.filter(Boolean));
    for (const part of $$(".visual-marks, .visual-losses, .visual-notes, .visual-why header > *", root)) part.replaceChildren();
    for (const value of $$(".visual-scores b", root)) value.textContent = "…";
    $("details", root).hidden = true;
  }

  #draw() {
    const { root } = this;
    const { report, pictures, metrics } = this.state;
    this.#clear("scores");
    this.stage.show(pictures, { reference: report.reference.size, candidate: report.candidate.size });
    $(".visual-scores", root).replaceChildren(...scoreGroups(metrics, report));
    $(".visual-notes", root).replaceChildren(...notes(report));
    $("dl", root).replaceChildren(...provenance(report));
    $("details", root).hidden = false;
    if (!metrics.some(({ name }) => name === this.metric)) {
      const hasPlaces = (name) => report.losses[name]?.some((loss) => loss.kind !== "rest");
      this.metric = FIRST_CHOICES.find(hasPlaces) ?? FIRST_CHOICES.at(-1);
    }
    this.#drawMetric();
  }

  #drawMetric() {
    const { root, metric: name } = this;
    if (!this.state?.report) return;
    const { report, metrics } = this.state;
    const metric = metrics.find((each) => each.name === name);
    for (const button of $$("[data-metric]", root)) button.ariaPressed = button.dataset.metric === name;
    $(".visual-why h2", root).textContent = metric.title;
    $("[data-meaning]", root).textContent = metric.meaning;

    const items = (report.losses[name] ?? []).map(lossItem);
    if (report[name] === null) {
      const [why, fix] = report.unavailable[name].split("Fix:");
      const forAdmins = fix && element("details", {}, element("summary", {}, "An admin can fix this on the server"), element("code", {}, fix));
      items.push(element("li", { class: "notice warning" }, `Unavailable. ${why}`, forAdmins, fix && this.#repeatButton()));
    } else if (!items.length) {
      items.push(element("li", { class: "notice success" }, "No difference lowered this score."));
    }
    $(".visual-losses", root).replaceChildren(...items);
    $(".visual-why", root).scrollTop = 0;
    for (const side of SIDES) drawMarks($(".visual-marks", this.stage.panes[side]), side, report, name);
    this.select(-1);
    root.dispatchEvent(new CustomEvent("visual:metric", { detail: metric }));
  }

  #repeatButton() {
    const repeat = async () => {
      await this.#load(post).catch((error) => toast(error.message));
      this.root.dispatchEvent(new Event("visual:repeat"));
    };
    return this.state.may_repeat && element("button", { class: "small", onclick: repeat }, "Score again");
  }

  #wire() {
    const { root, stage } = this;
    root.addEventListener("pointerdown", () => (lastUsed = this));
    root.addEventListener("click", ({ target }) => {
      const { setMode, metric, loss, zoom, fit, enlarge } = target.closest("button, [data-loss]")?.dataset ?? {};
      if (setMode) this.setMode(setMode);
      if (metric) this.setMetric(metric);
      if (loss) this.select(Number(loss) === this.selected ? -1 : Number(loss));
      if (zoom) stage.zoomBy(Number(zoom));
      if (fit === "") stage.fit();
      if (enlarge === "") document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
    });
    $("[type=range]", root).addEventListener("input", ({ target }) => root.style.setProperty("--blend", target.value / 100));

    const divider = $(".visual-divider", root);
    const divide = (percent) => {
      divider.ariaValueNow = Math.min(Math.max(percent, 0), 100).toFixed(1);
      root.style.setProperty("--split", `${divider.ariaValueNow}%`);
    };
    divider.addEventListener("pointerdown", ({ pointerId }) => divider.setPointerCapture(pointerId));
    divider.addEventListener("pointermove", ({ pointerId, clientX }) => {
      const { left, width } = stage.root.getBoundingClientRect();
      if (divider.hasPointerCapture(pointerId)) divide((100 * (clientX - left)) / width);
    });
    divider.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -2, ArrowRight: 2 }[event.key];
      if (!step) return;
      event.preventDefault();
      divide(Number(divider.ariaValueNow) + step);
    });
  }
}

// The keys act on the view that shows, or of several, on the one last used.
function bindKeys() {
  const key = (keys, description, action) =>
    bind(keys, description, (event) => {
      const view = [lastUsed, ...views].find((each) => each?.root.checkVisibility() && each.state?.report);
      if (view) action(view, event.key === keys[0] ? -1 : 1);
    });
  const beside = (list, item, by) => list.at((list.indexOf(item) + by) % list.length);
  key("o", "Next way to compare", (view) => view.setMode(beside(MODES, view.root.dataset.mode, 1)));
  key(["<", ">"], "Previous or next metric", (view, by) =>
    view.setMetric(beside(view.state.metrics.map(({ name }) => name), view.metric, by)),
  );
  key([",", "."], "Previous or next difference", (view, by) => view.select(view.selected + by));
  key(["-", "+", "="], "Zoom out or in", (view, by) => view.stage.zoomBy(1.25 ** by));
  key("z", "Fit the pictures", (view) => view.stage.fit());
}
