// The Live page: cameras, the floor, episodes and health.
import { state } from "./api.js";
import { $, capital, describe, h, row, show, showRows } from "./dom.js";
import { showEpisodes } from "./episodes.js";
import { Feed } from "./feed.js";
import { Plan, robots } from "./plan.js";

const plan = new Plan($("live-plan"));
const feeds = [];
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const problems = () => state.health.filter(({ level }) => level !== "ok");

function showFeeds() {
  for (const { name } of state.site.cameras.slice(feeds.length)) {
    feeds.push(Object.assign(new Feed(), { camera: name }));
    $("feeds").append(h("figure", {}, h("figcaption", {}, name), feeds.at(-1).element));
  }
  for (const feed of feeds) feed.hasResults = state.people?.cameras.includes(feed.camera);
}

let shownFigures, shownPeople;

function showFigures() {
  const { people = [], cameras = [] } = state.people ?? {};
  const verbs = [...new Set(people.flatMap(({ activities }) => activities.map(({ verb }) => verb)))];
  const zones = [...new Set(people.flatMap(({ zones }) => zones))].sort();
  const wrong = problems(), level = wrong.some(({ level }) => level === "error") ? "error" : "warning";
  const figures = [
    // With no camera, the room is unseen, not empty.
    ["People now", cameras.length ? `${people.length}` : "Unknown", cameras.length ? zones.join(", ") || "in view" : "no camera reports"],
    ["Doing", capital(verbs.sort().join(", ")) || "–", verbs.length ? "at this moment" : "no activity recognised"],
    ["Cameras", `${cameras.length} of ${state.site.cameras.length}`, "sending results"],
    wrong.length ? ["Health", counted(wrong.length, "problem"), "see the advice below", level]
      : ["Health", state.health.length ? "Good" : "Starting", counted(state.health.length, "node"), "ok"],
  ];
  if (shownFigures === (shownFigures = JSON.stringify(figures))) return;
  show($("figures"), figures.map(([title, value, note, kind = ""]) =>
    h("div", { class: "card" }, h("dt", {}, title), h("dd", { class: kind }, value), h("dd", {}, note))));
}

function showPeople() {
  const people = (state.people?.people ?? []).map(({ id, activities, posture, zones, position, colour }) => [
    { "--colour": colour }, `Person ${id}`,
    [...activities.map(describe), posture, ...zones, !position && "no position"].filter(Boolean).join(" · "),
  ]);
  const ifNone = state.people?.cameras.length ? "Nobody is in view." : "No camera reports.";
  if (shownPeople === (shownPeople = JSON.stringify([people, ifNone]))) return;
  showRows($("people"), people.map((each) => row(...each)), ifNone);
}

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

function showHealth() {
  const finding = ({ level, subject, text }) => row({ class: `swatch ${level}` }, subject, withCode(text));
  const healthy = state.health.filter(({ level }) => level === "ok");
  showRows($("problems"), problems().map(finding), state.health.length ? "No problems." : "Waiting for the nodes.");
  $("healthy-count").textContent = `${counted(healthy.length, "node")} working`;
  show($("healthy"), healthy.map(finding));
}

export default [
  [["site", "people"], showFeeds],
  [["site", "people", "health"], showFigures],
  [["site", "plan"], () => plan.showFloor()],
  [["plan", "people", "robots"], () => plan.showThings(robots())],
  [["people"], showPeople],
  [["episodes"], () => showEpisodes($("live-episodes"))],
  [["health"], showHealth],
];
