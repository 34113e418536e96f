// A camera's image with a drawing over it. It fetches images only while it is on the screen.
import { h, s, show } from "./dom.js";
import { surface } from "./drawing.js";

const WIDTH = 1000;
const FRAME_MS = 125;
const RETRY_MS = 1000;

export class Feed {
  #canvas = h("canvas", { role: "img", "aria-label": "Camera image" });
  #svg = s("svg", { viewBox: `0 0 ${WIDTH} ${WIDTH}` });
  #frame = h("div", { class: "frame" }, this.#canvas, this.#svg);
  #notice = h("p", {}, "Loading…");
  #height = WIDTH;
  #isOnScreen = false;
  #draw = () => [];
  element = h("div", { class: "feed blank" }, this.#frame, this.#notice);
  camera;
  hasResults = false;

  /** `onPick` gets a click as fractions of the image's size. */
  constructor(onPick) {
    const inside = (fraction) => Math.min(Math.max(fraction, 0), 1);
    surface(this.#svg, ([x, y]) => onPick?.([x / WIDTH, y / this.#height].map(inside)));
    new IntersectionObserver((changes) => {
      this.#isOnScreen = changes.at(-1).isIntersecting;
    }).observe(this.element);
    this.#keepFetching();
  }

  /** `draw` gets a function from fractions to the drawing's units. */
  overlay(draw) {
    this.#draw = draw;
    show(this.#svg, draw(([u, v]) => [u * WIDTH, v * this.#height]));
  }

  async #keepFetching() {
    for (;;) {
      const isWanted = this.#isOnScreen && !document.hidden && this.camera !== undefined;
      const started = performance.now();
      const hasFailed = isWanted && !(await this.#fetch().catch(() => false));
      const wait = hasFailed ? RETRY_MS : started + FRAME_MS - performance.now();
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  async #fetch() {
    const response = await fetch(`api/image?camera=${encodeURIComponent(this.camera)}`);
    const hasImage = response.status === 200;
    if (hasImage) this.#show(await createImageBitmap(await response.blob()));
    else this.#notice.textContent = this.hasResults ? "Sends results, but no images." : "No images yet. If this lasts, Health says why.";
    this.element.classList.toggle("blank", !hasImage);
    return hasImage;
  }

  #show(image) {
    const { width, height } = image;
    if (this.#canvas.width !== width || this.#canvas.height !== height) {
      Object.assign(this.#canvas, { width, height });
      this.#height = (WIDTH * height) / width;
      this.#svg.setAttribute("viewBox", `0 0 ${WIDTH} ${this.#height}`);
      this.#frame.style.setProperty("--aspect", width / height);
      this.overlay(this.#draw);
    }
    this.#canvas.getContext("bitmaprenderer").transferFromImageBitmap(image);
  }
}
