// Pictures of steps, decoded before they are shown so that stepping never flashes.

import { element } from "../dom.js";
import { isDrawn, marker } from "./marker.js";

const KEPT = 16;
const decoded = new Map();

/** Resolves to the image, or to null if there is none. */
export function preload(url) {
  if (!url) return null;
  const image = decoded.get(url) ?? Object.assign(new Image(), { src: url });
  decoded.delete(url);
  decoded.set(url, image);
  if (decoded.size > KEPT) decoded.delete(decoded.keys().next().value);
  return image.decode().then(() => image, () => null);
}

/** A figure that fits its space. With `step`, its action is drawn on the picture, or written below it. */
export async function frame(url, caption, step) {
  const image = await preload(url);
  const picture = element("div", { class: "frame-picture" });
  const figure = element("figure", { class: "frame" }, picture);
  if (image) {
    const { naturalWidth: width, naturalHeight: height } = image;
    picture.style.setProperty("--shape", `${width} / ${height}`);
    figure.style.setProperty("--width", `${width}px`);
    picture.append(element("img", { src: url, alt: caption, decoding: "sync" }), step ? marker(step, width, height) : "");
  } else {
    picture.append(element("p", {}, "No screenshot was saved here."));
  }
  if (step && !isDrawn(step)) figure.append(element("p", { class: "frame-action clip" }, step.text));
  figure.append(element("figcaption", {}, caption));
  return figure;
}
