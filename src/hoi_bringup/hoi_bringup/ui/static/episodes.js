// The list of recent episodes.
import { state } from "./api.js";
import { capital, describe, h, row, showRows } from "./dom.js";

export function showEpisodes(list, control = () => null) {
  const rows = state.episodes.map((episode) => {
    const { person, zones, start_s, end_s, colour, is_wrong } = episode;
    const time = new Date(start_s * 1000).toLocaleTimeString([], { hour12: false });
    const item = row({ "--colour": colour }, capital(describe(episode)),
      [`Person ${person}`, ...zones].join(" · "),
      h("small", {}, time, h("br"), end_s === null ? "under way" : duration(end_s - start_s)),
      control(episode));
    item.classList.toggle("struck", is_wrong);
    return item;
  });
  showRows(list, rows, "None yet. An episode is one person doing one thing, such as making a call.");
}

const duration = (seconds) =>
  seconds < 120 ? `${Math.max(Math.round(seconds), 1)} s` : `${Math.round(seconds / 60)} min`;
