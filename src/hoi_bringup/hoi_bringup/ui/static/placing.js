// Places a camera by a walk or by matching points. The result is a draft until it is saved.
import { act, post, state } from "./api.js";
import { $, capital, h, show, smallButton } from "./dom.js";

export class Placing {
  matches = [];
  draft = null;
  #camera;
  #tool;
  #redraw;
  #version = 0;
  #fitting = Promise.resolve();

  constructor(redraw) {
    this.#redraw = redraw;
    $("pixels").onchange = () => this.#changed();
    $("walk").onsubmit = (event) => {
      event.preventDefault();
      this.#walk(event.submitter);
    };
  }

  startOver(camera = this.#camera, tool = this.#tool) {
    [this.#camera, this.#tool, this.matches] = [camera, tool, []];
    $("squeeze").hidden = true;
    $("pixels").value = "";
    this.#showMatches();
    this.#changed();
  }

  /** `surface` is "image" or "floor". */
  pick(surface, at) {
    const open = this.matches.find((match) => !match[surface]);
    if (open) open[surface] = at;
    else this.matches.push({ [surface]: at });
    this.#showMatches();
    this.#changed();
  }

  #complete() {
    return this.matches.filter(({ image, floor }) => image && floor);
  }

  #showMatches() {
    show($("matches"), this.matches.map((match, index) => {
      const inputs = ["x", "y"].map((axis, place) => h("input", {
        type: "number", step: "any", placeholder: `${axis}, m`, value: match.floor?.[place] ?? "",
        "aria-label": `${axis} of point ${index + 1}`,
        onchange: () => {
          const typed = inputs.map((input) => input.valueAsNumber);
          match.floor = typed.some(Number.isNaN) ? undefined : typed;
          this.#changed();
        },
      }));
      return h("li", {}, h("b", {}, `${index + 1}`), inputs,
        !match.image && h("small", {}, "now in the image"),
        smallButton("×", `Remove point ${index + 1}`, () => {
          this.matches.splice(index, 1);
          this.#showMatches();
          this.#changed();
        }));
    }));
  }

  #changed() {
    const version = ++this.#version, points = this.#complete();
    const { position } = state.site.cameras.find(({ name }) => name === this.#camera);
    const isTying = position && points.length === 2 && this.matches.length === 2;
    this.#showDraft(null);
    if (this.#tool !== "points" || !(points.length >= 4 || isTying)) return;
    show($("draft"), h("p", {}, "Fitting…"));
    // One fit at a time, and only for the newest points.
    this.#fitting = this.#fitting.then(async () => {
      if (version !== this.#version) return;
      const is_squeezed = $("pixels").value ? $("pixels").value === "squeezed" : null;
      const answer = await post("place/points", { camera: this.#camera, points, is_squeezed });
      if (JSON.stringify(answer).includes("--squeezed")) $("squeeze").hidden = false;
      if (version === this.#version) this.#showDraft(answer);
    });
  }

  async #walk(button) {
    const version = ++this.#version;
    const height = $("height").value ? { [$("height-of").value]: $("height").valueAsNumber } : {};
    this.#showDraft(null);
    button.disabled = true;
    const answer = await post("place/walk", { camera: this.#camera, points: this.#complete(), ...height });
    button.disabled = false;
    if (version !== this.#version) return;
    this.#showDraft(answer);
    $("draft").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  #showDraft(answer) {
    this.draft = answer?.id ? answer : null;
    const inWords = (text) => capital(text.replace("add --squeezed or --square-pixels", "choose under Pixels"));
    const save = async ({ target }) => {
      target.disabled = true;
      if (await act("place/save", { id: answer.id })) this.startOver();
      target.disabled = false;
    };
    show($("draft"), answer?.error && h("p", { class: "error" }, inWords(answer.error)), this.draft && [
      answer.lines.map((line) => h("p", {}, line)),
      answer.warnings.map((line) => h("p", { class: "warning" }, `${inWords(line)}.`)),
      h("div", { class: "controls" },
        h("button", { class: "primary", onclick: save }, "Save this placement"),
        h("button", { onclick: () => this.startOver() }, "Discard")),
    ]);
    this.#redraw();
  }
}
