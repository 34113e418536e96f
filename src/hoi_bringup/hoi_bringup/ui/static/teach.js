// The Teach page: live scores, new classes, and episodes that were wrong.
import { act, state } from "./api.js";
import { $, capital, h, listCameras, show, smallButton } from "./dom.js";
import { showEpisodes } from "./episodes.js";
import { Feed } from "./feed.js";

const feed = new Feed();
let bars = [];

const camera = () => $("teach-camera").value;
const change = (action, name, more) => act(`classes/${action}`, { name, camera: camera(), ...more });
const percent = (score) => `${Math.round(100 * score)}%`;

function withName(action, more) {
  if ($("class-name").reportValidity()) change(action, $("class-name").value, more);
}

function showClasses() {
  listCameras($("teach-camera"), state.site.cameras);
  feed.camera = camera();
  const classes = state.classes[camera()];
  const taughtFirst = [...classes.filter((each) => each.is_taught).reverse(), ...classes.filter((each) => !each.is_taught)];
  bars = taughtFirst.map((each) => {
    const { name, verb, objects, colour, is_taught, is_corrected } = each, score = h("b");
    const remove = () => confirm(`Remove “${name}” and its examples?`) && change("remove", name);
    const element = h("div", { class: "class", "--colour": colour }, h("div", { class: "bar" },
      h("span", {}, capital(verb), h("small", {}, objects.join(" or ")),
        is_corrected && smallButton("Undo corrections", `Undo corrections of ${name}`, () => change("reset", name)),
        is_taught && smallButton("Remove", `Remove ${name}`, remove)),
      score, h("i")));
    return { ...each, element, score };
  });
  show($("classes"), bars.length ? bars.map(({ element }) => element)
    : h("p", { class: "notice" }, "This camera's classifier cannot be taught."));
  showScores();
}

function showScores() {
  const now = state.scores[camera()];
  feed.hasResults = Boolean(now);
  for (const { verb, objects, element, score } of bars) {
    const own = now?.scores.find((each) => each.verb === verb && (each.object ? objects.includes(each.object) : !objects.length));
    score.textContent = own ? percent(own.score) : "–";
    element.style.setProperty("--size", percent(own?.score ?? 0));
    element.style.setProperty("--threshold", now ? percent(now.threshold) : "");
  }
  $("scores-key").textContent = now ? "For the largest person. The best class is reported once it passes the mark." : "Nobody is in view. Step in front of the camera.";
}

function showRecorded() {
  const { name, examples, others } = state.recorded ?? {};
  show($("recorded"), name && [
    h("span", {}, `${examples} frames of “${name}”, and ${others} of anything else`),
    h("button", { class: "primary", disabled: !examples, onclick: () => change("learn", name) }, "Learn"),
    h("button", { onclick: () => change("discard", name) }, "Discard"),
  ]);
}

function verdict({ id, verb, can_learn, is_wrong }) {
  const button = smallButton(is_wrong ? "Learnt" : "Wrong", `Mark ${verb} as wrong`, () => act("episodes/wrong", { id }));
  button.disabled = is_wrong || !can_learn;
  return button;
}

$("teach-feed").append(feed.element);
$("teach-camera").onchange = showClasses;
$("record-it").onclick = () => withName("record", { is_example: true });
$("record-other").onclick = () => withName("record", { is_example: false });
$("words").onsubmit = (event) => {
  event.preventDefault();
  withName("add");
};

export default [
  [["site", "classes"], showClasses],
  [["scores"], showScores],
  [["recorded"], showRecorded],
  [["episodes"], () => showEpisodes($("teach-episodes"), verdict)],
];
