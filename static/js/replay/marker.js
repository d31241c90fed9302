// An action, drawn in the pixels of the frame from before it.

import { svg } from "../dom.js";

const flatten = (action) => (action.kind === "sequence" ? (action.parts ?? []).flatMap(flatten) : [action]);

function arrow(points, unit) {
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const angle = Math.atan2(y - fromY, x - fromX);
  const barb = (turn) => [x - 14 * unit * Math.cos(angle + turn), y - 14 * unit * Math.sin(angle + turn)];
  return [points, [barb(0.5), [x, y], barb(-0.5)]].map((line) => svg("polyline", { points: line.join(" ") }));
}

function shapes(action, [x, y], unit) {
  const drawn = [svg("circle", { class: "dot", cx: x, cy: y, r: 3 * unit })];
  const rings = action.kind === "click" ? Math.min(action.count ?? 1, 3) : 1;
  for (let ring = 0; ring < rings; ring++) {
    drawn.push(svg("circle", { class: ring ? "" : "halo", cx: x, cy: y, r: (16 + 7 * ring) * unit }));
  }
  if (action.to_x != null) {
    const path = (action.path ?? []).filter(([px, py]) => px !== action.to_x || py !== action.to_y);
    drawn.push(...arrow([[x, y], ...path, [action.to_x, action.to_y]], unit));
  } else if (action.dx || action.dy) {
    const reach = (notches) => Math.sign(notches ?? 0) * 70 * unit;
    drawn.push(...arrow([[x, y], [x + reach(action.dx), y + reach(action.dy)]], unit));
  }
  return drawn;
}

const hasPlace = (action) => (action.x != null && action.y != null) || action.to_x != null;

/** Whether the marker shows all that the step did. */
export const isDrawn = (step) => flatten(step.action).every((action) => hasPlace(action) || (action.kind === "wait" && action !== step.action));

/** An SVG to lay over a frame of this size. */
export function marker(step, width, height) {
  const unit = Math.max(width, height) / 1100;
  const overlay = svg("svg", { class: "marker", viewBox: `0 0 ${width} ${height}`, "stroke-width": 3 * unit, "aria-hidden": "true" });
  let pointer = null;
  for (const action of flatten(step.action)) {
    const own = action.x != null && action.y != null ? [action.x, action.y] : null;
    const start = own ?? (action.to_x != null ? pointer ?? [action.to_x, action.to_y] : null);
    if (start) overlay.append(...shapes(action, start, unit));
    pointer = action.to_x != null ? [action.to_x, action.to_y] : start ?? pointer;
  }
  return overlay;
}
