// Shows the page that the address names. A hidden tab streams nothing.
import { follow, post, state } from "./api.js";
import { $ } from "./dom.js";
import live from "./live.js";
import setup from "./setup.js";
import teach from "./teach.js";

const PAGES = new Map(Object.entries({ live, setup, teach }));

function showJob() {
  const { job } = state;
  $("job").hidden = !job;
  $("stop").hidden = !job?.left_s;
  $("job-left").textContent = job?.left_s ?? "";
  $("job-text").textContent = job ? job.text + (job.left_s ? "." : "…") : "";
}

function open() {
  const name = PAGES.has(location.hash.slice(1)) ? location.hash.slice(1) : "live";
  for (const page of document.querySelectorAll("main")) page.hidden = page.dataset.page !== name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  }
  follow(document.hidden ? [] : [...PAGES.get(name), [["job"], showJob]]);
}

$("stop").onclick = () => post("stop");
addEventListener("hashchange", open);
document.addEventListener("visibilitychange", open);
open();
