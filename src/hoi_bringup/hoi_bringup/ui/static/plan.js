// The floor from above, with x to the right and y up.
import { state } from "./api.js";
import { capital, h, s, show } from "./dom.js";
import { label, path, pin, surface } from "./drawing.js";

const CAMERA = "#0d8a94", ROBOT = "#148c46", KEEP_AWAY = "#d7322d", SLOW = "#b87800";

export function toPlan([x, y]) {
  const { origin, per_m } = state.plan;
  return [origin[0] + x * per_m, origin[1] - y * per_m];
}

function toMap([u, v]) {
  const { origin, per_m } = state.plan;
  return [(u - origin[0]) / per_m, (origin[1] - v) / per_m];
}

export class Plan {
  #floor = s("g");
  #seen = s("g");
  #things = s("g");
  #svg = s("svg", { class: "plan", role: "img", "aria-label": "Floor plan" }, this.#floor, this.#things);
  #watched;
  #key = h("p", { class: "key" });

  /** `onPick` gets a click in metres. */
  constructor(parent, onPick) {
    show(parent, this.#svg, this.#key);
    surface(this.#svg, (at) => onPick?.(toMap(at).map((metres) => Number(metres.toFixed(2)))));
  }

  showFloor() {
    const { plan, site } = state, { floor } = plan;
    const placed = site.cameras.filter(({ position }) => position);
    this.#svg.setAttribute("viewBox", `0 0 ${plan.width} ${plan.height}`);
    this.#svg.classList.toggle("bare", !floor);
    show(this.#floor,
      floor && s("image", { class: "cells", href: floor.uri, width: floor.width, height: floor.height, transform: `matrix(${floor.matrix})` }),
      metres(!floor),
      this.#seen,
      Object.entries(site.zones).map(([name, corners]) => zone(name, corners.map(toPlan))),
      placed.map(({ name, position }) => camera(name, position)));
    show(this.#key, Object.keys(plan.views).length
      ? "In metres. Cameras see the tinted floor."
      : !placed.length && h("span", {}, "People appear here once a camera is ", h("a", { href: "#setup" }, "placed"), "."));
  }

  showThings(...more) {
    const { people = [], coverage = {} } = state.people ?? {};
    const moving = state.site.cameras.filter(({ name, position }) => !position && Object.hasOwn(coverage, name));
    const watching = Object.entries(state.plan.views).filter(([name]) => Object.hasOwn(coverage, name));
    if (this.#watched !== (this.#watched = `${watching}`)) {
      show(this.#seen, watching.map(([, d]) => s("path", { class: "seen", d })));
    }
    show(this.#things,
      moving.map(({ name }) => [
        coverage[name].footprint.length > 0 && path("seen", [coverage[name].footprint.map(toPlan)], "Z"),
        camera(name, coverage[name].position)]),
      more, people.filter(({ position }) => position).map(person));
  }
}

function metres(withLines) {
  const { width, height, scale_m } = state.plan;
  const [left, top] = toMap([0, 0]), [right, bottom] = toMap([width, height]);
  const step = Math.max(scale_m, 1), margin = (right - left) / 30;
  const between = (low, high) => {
    const first = Math.ceil((low + margin) / step), last = Math.floor((high - margin) / step);
    return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step + 0);
  };
  const xs = between(left, right), ys = between(bottom, top);
  const lines = [...xs.map((x) => [[x, top], [x, bottom]]), ...ys.map((y) => [[left, y], [right, y]])];
  return [
    withLines && path("metres", lines.map((ends) => ends.map(toPlan))),
    xs.map((x) => label("tick", toPlan([x, bottom]), `${x}`, { dy: "-.4em", "text-anchor": "middle" })),
    ys.map((y) => label("tick", toPlan([left, y]), `${y}`, { dx: ".3em", dy: ".35em" })),
  ];
}

function zone(name, corners) {
  const topLeft = corners.reduce((best, at) => (at[0] + at[1] < best[0] + best[1] ? at : best));
  return [path("zone", [corners], "Z"), label("zone-name", topLeft, name, { dx: ".4em", dy: ".4em" })];
}

function camera(name, position) {
  const at = toPlan(position), [x, y] = at;
  const anchor = x < 0.15 * state.plan.width ? "start" : x > 0.85 * state.plan.width ? "end" : "middle";
  return [s("rect", { x: x - 6, y: y - 6, width: 12, height: 12, rx: 3, fill: CAMERA }),
    label("camera-name", at, name, { dy: "1.5em", "text-anchor": anchor })];
}

function person({ id, position, heading_deg, posture, activities, colour }) {
  const [x, y] = position, turn = (heading_deg * Math.PI) / 180;
  const ahead = [x + 0.4 * Math.cos(turn), y + 0.4 * Math.sin(turn)];
  return s("g", { class: "person", "--colour": colour },
    heading_deg !== null && path("heading", [[position, ahead].map(toPlan)]),
    pin(toPlan(position), colour, capital(activities[0]?.verb ?? posture ?? `person ${id}`)));
}

export function robots() {
  const disc = (kind, { position, radius_m }) => {
    const [cx, cy] = toPlan(position);
    return s("circle", { class: kind, cx, cy, r: radius_m * state.plan.per_m });
  };
  const beside = ({ position: [x, y], radius_m }, text) => {
    const below = toPlan([x, y - radius_m]), fits = below[1] < 0.93 * state.plan.height;
    return label("area-name", fits ? below : toPlan([x, y + radius_m]), text, { dy: fits ? "1.1em" : "-.4em" });
  };
  return Object.entries(state.robots).filter(([, each]) => each).map(([name, { robot, goal, areas }]) => [
    areas.map((area) => s("g", { "--colour": area.rule === "keep away" ? KEEP_AWAY : SLOW },
      disc("area", area), beside(area, area.rule))),
    s("g", { "--colour": ROBOT },
      goal && [path("heading goal", [goal.map(toPlan)]), disc("area", { position: goal[0], radius_m: 0.15 }),
        label("area-name", toPlan(goal[0]), "goal", { dx: "2em", dy: "-.5em" })],
      robot && [disc("robot", robot), beside(robot, name || "robot")]),
  ]);
}
