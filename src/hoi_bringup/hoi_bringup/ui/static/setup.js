// The Set up page: clicks on the image and on the plan go to the chosen tool.
import { act, state } from "./api.js";
import { $, h, listCameras, show, smallButton } from "./dom.js";
import { label, numbered, path, pin, sketch } from "./drawing.js";
import { Feed } from "./feed.js";
import { Placing } from "./placing.js";
import { Plan, toPlan } from "./plan.js";

const feed = new Feed((at) => pick("image", at));
const plan = new Plan($("setup-plan"), (at) => pick("floor", at));
const placing = new Placing(redraw);
let outline = { on: "", corners: [] };

const tool = () => document.querySelector("[name=tool]:checked").value;
const camera = () => $("setup-camera").value;
const isPlacing = () => tool() === "walk" || tool() === "points";
const cornersOn = (surface) => (outline.on === surface ? outline.corners : []);

function takesClicks(surface) {
  if (!state.site.file) return false;
  return tool() === "walk" ? state.site.has_map : tool() !== "ignore" || surface === "image";
}

function pick(surface, at) {
  if (!takesClicks(surface)) return;
  if (isPlacing()) return placing.pick(surface, at);
  outline = { on: surface, corners: [...cornersOn(surface), at] };
  redraw();
}

function startOver() {
  outline.corners = [];
  feed.camera = camera();
  placing.startOver(camera(), tool());
}

function redraw() {
  const view = state.views[camera()], floor = placing.draft?.floor ?? view?.floor;
  for (const part of document.querySelectorAll("[data-tool]")) part.hidden = part.dataset.tool !== tool();
  $("setup-feed").classList.toggle("picking", takesClicks("image"));
  $("setup-plan").classList.toggle("picking", takesClicks("floor"));
  $("save-zone").disabled = $("save-region").disabled = outline.corners.length < 3;
  $("save-zone").textContent = Object.hasOwn(state.site.zones, $("zone-name").value.trim()) ? "Replace zone" : "Save zone";
  for (const button of document.querySelectorAll(".undo")) button.disabled = !outline.corners.length;
  $("grid-key").textContent = floor ? "The squares should lie flat on the floor, 1 m wide. The x axis is red, and the y axis green." : "The floor grid appears here once this camera is placed.";
  feed.hasResults = Boolean(view);
  feed.overlay((to) => [
    floor && floorOverlay(floor, to),
    tool() === "ignore" && view?.ignore.map((corners, index) =>
      [path("outline", [corners.map(to)], "Z"), label("strong", to(middle(corners)), `${index + 1}`)]),
    sketch(cornersOn("image").map(to)),
    numbered(placing.matches.map(({ image }) => image && to(image))),
  ]);
  showPlanThings();
}

function floorOverlay({ grid, x_axis, y_axis, labels, zones }, to) {
  const lines = (kind, polylines) => path(kind, polylines.map((line) => line.map(to)));
  return [
    lines("floor-grid", grid), lines("x-axis", x_axis), lines("y-axis", y_axis),
    Object.entries(labels).map(([text, at]) => label("", to(at), text, { dx: ".3em", dy: "1.1em" })),
    Object.entries(zones).filter(([, parts]) => parts.length).map(([name, parts]) =>
      [lines("outline", parts), label("strong", to(middle(parts.flat())), name)]),
  ];
}

const middle = (points) => [0, 1].map((axis) => points.reduce((sum, at) => sum + at[axis], 0) / points.length);

function showPlanThings() {
  plan.showThings(
    sketch(cornersOn("floor").map(toPlan)),
    numbered(placing.matches.map(({ floor }) => floor && toPlan(floor))),
    Object.entries(placing.draft?.positions ?? {}).map(([name, at]) => pin(toPlan(at), "#0d8a94", name)));
}

const chip = (text, remove) => h("li", {}, h("span", {}, text), smallButton("×", `Remove ${text}`, remove));

function showSite() {
  const { file, cameras, zones, has_map } = state.site;
  $("no-site").hidden = Boolean(file);
  $("tools").hidden = !file;
  $("tie-hint").hidden = !has_map;
  listCameras($("setup-camera"), cameras);
  if (feed.camera === undefined) startOver();
  show($("zones"), Object.keys(zones).map((name) => chip(name, () => act("zones/remove", { name }))));
  show($("regions"), state.views[camera()]?.ignore.map((_, index) =>
    chip(`Region ${index + 1}`, () => act("ignore/remove", { camera: camera(), index }))));
  redraw();
}

function savesOutline(form, action, fields) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    event.submitter.disabled = true;
    const where = { camera: outline.on === "image" ? camera() : null, corners: outline.corners };
    if (await act(action, { ...where, ...fields() })) {
      outline.corners = [];
      form.reset();
    }
    redraw();
  };
  form.querySelector(".undo").onclick = () => {
    outline.corners.pop();
    redraw();
  };
}

$("setup-feed").append(feed.element);
$("tool").onchange = $("setup-camera").onchange = () => {
  startOver();
  showSite();
};
$("zone-name").oninput = redraw;
savesOutline($("zone"), "zones/add", () => ({ name: $("zone-name").value }));
savesOutline($("ignore"), "ignore/add", () => ({}));

export default [
  [["site", "plan"], () => plan.showFloor()],
  [["site", "views"], showSite],
  [["plan", "people"], showPlanThings],
];
