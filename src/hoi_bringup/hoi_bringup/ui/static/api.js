// The server's state, kept current by its event stream, and the requests that change something.
import { $, capital, h, show, smallButton } from "./dom.js";

const SILENCE_MS = 15000;
const RETRY_MS = 1500;
const MESSAGE_MS = 6000;

export const state = {};
let source, timer, messageTimer;

/** `views` pairs a list of parts with the function that shows them. With none, nothing streams. */
export function follow(views) {
  source?.close();
  clearTimeout(timer);
  if (!views.length) return;
  setInert(true);  // Until each part has come, since the controls rely on them.
  const parts = [...new Set(views.flatMap(([names]) => names))];
  const awaited = new Set(parts);
  const lose = () => {
    source.close();
    connection("lost", "No connection to hoi, so this is out of date. Trying again…");
    clearTimeout(timer);
    timer = setTimeout(() => follow(views), RETRY_MS);
    fetch("api/state?parts=job").then(explainRefusal, () => {});
  };
  const restartTimeout = () => {
    clearTimeout(timer);
    timer = setTimeout(lose, SILENCE_MS);
  };
  source = new EventSource(`api/events?parts=${parts}`);
  source.onerror = lose;
  source.addEventListener("heartbeat", restartTimeout);
  restartTimeout();
  for (const part of parts) {
    source.addEventListener(part, ({ data }) => {
      state[part] = JSON.parse(data);
      const isFirst = awaited.delete(part);
      if (awaited.size) return;
      if (isFirst) connection("open", "");
      for (const [names, render] of views) if (isFirst || names.includes(part)) render();
    });
  }
}

function connection(kind, text) {
  document.body.dataset.connection = kind;
  $("connection").textContent = text;
  setInert(kind === "lost");
}

function setInert(isInert) {
  for (const page of document.querySelectorAll("main")) page.inert = isInert;
}

async function explainRefusal(response) {
  if (!response.ok) connection("lost", `${capital((await response.json()).error)}.`);
}

/** Resolves to the answer, or to `{error}`. */
export async function post(action, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  try {
    return await (await fetch(`api/${action}`, { ...request, body: JSON.stringify(body) })).json();
  } catch {
    return { error: "there is no connection to hoi" };
  }
}

/** Posts, and tells the user how it went. Resolves to the answer, or to null if it was refused. */
export async function act(action, body) {
  show($("message"));
  const answer = await post(action, body);
  if (answer.error) say([answer.error], true);
  else if (answer.message) say([answer.message, ...(answer.warnings ?? [])]);
  return answer.error ? null : answer;
}

export function say(lines, hasFailed = false) {
  const close = () => show($("message"));
  show($("message"), h("div", { class: hasFailed ? "toast failed" : "toast" },
    h("div", {}, lines.map((line) => h("p", {}, capital(line)))), smallButton("×", "Close", close)));
  clearTimeout(messageTimer);
  if (!hasFailed && lines.length === 1) messageTimer = setTimeout(close, MESSAGE_MS);
}
