// Shapes in SVG, for the plan and for a camera's image. Points are in the drawing's own units.
import { s } from "./dom.js";

const SKETCH = "#e0218a";

export const path = (kind, lines, end = "") =>
  s("path", { class: kind, d: lines.map((line) => `M${line.join(" ")}${end}`).join("") });

export const label = (kind, [x, y], text, shift = {}) => s("text", { class: kind, x, y, ...shift }, text);

export const pin = (at, colour, text) =>
  s("g", { "--colour": colour }, path("halo", [[at, at]]), path("dot", [[at, at]]),
    text && label("strong", at, text, { dy: "-1em" }));

export const sketch = (corners) =>
  corners.length > 0 && [path("sketch", [corners], "Z"), corners.map((at) => pin(at, SKETCH))];

export const numbered = (points) => points.map((at, index) => at && pin(at, SKETCH, `${index + 1}`));

/** Keeps text at one size on the screen, and reports clicks. */
export function surface(svg, onPick) {
  const rescale = () => {
    if (svg.clientWidth) svg.style.setProperty("--px", svg.viewBox.baseVal.width / svg.clientWidth);
  };
  new ResizeObserver(rescale).observe(svg);
  svg.onclick = (event) => {
    const toDrawing = svg.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toDrawing);
    onPick?.([x, y]);
  };
}
