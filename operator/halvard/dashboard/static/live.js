// Keeps each part of the present view up to date. A part is drawn again only when its data has changed.

import { Disconnected, load, report } from "./api.js";
import { empty, fill, h } from "./dom.js";

const PAUSE_MS = 2000;
const REST = 3; // a part that is slow to work out is left alone for this many times as long as it took
const status = document.getElementById("connection");
let view = new AbortController();

function say(state, text) {
  if (status.className === state) return;
  status.className = state;
  status.textContent = text;
}

export function leaveView() {
  view.abort();
  view = new AbortController();
}

export const refresh = () => document.dispatchEvent(new Event("refresh"));

function pause(milliseconds) {
  return new Promise((resolve) => {
    const wake = () => {
      document.removeEventListener("refresh", wake);
      resolve();
    };
    document.addEventListener("refresh", wake);
    if (!report) setTimeout(() => document.hidden || wake(), milliseconds);
  });
}

async function follow(part, query, show, problem, signal) {
  const wanted = () => String(new URLSearchParams(query()));
  let shown;
  while (!signal.aborted) {
    const [started, asked] = [performance.now(), wanted()];
    try {
      const text = await load(part, asked, signal);
      if (signal.aborted) return;
      report ? say("saved", `Report of ${report.written}`) : say("live", "Live");
      problem(null);
      if (text !== shown) await show(JSON.parse(text));
      shown = text;
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Disconnected) say("lost", "Connection lost. Is halvard ui still running?");
      else problem(error.message);
    }
    if (asked === wanted()) await pause(Math.max(PAUSE_MS, REST * (performance.now() - started)));
  }
}

// An element that `show(data, element)` draws into. After an error it keeps what it last showed.
export function live(part, query, show, waiting = "Loading…") {
  const content = h("div", { class: "stack" }, h("p", { class: "empty", "aria-busy": "true" }, waiting));
  const alert = h("p", { class: "problem", role: "alert", hidden: true });
  const problem = (message) => {
    alert.hidden = !message;
    if (alert.textContent !== (message ?? "")) alert.textContent = message;
    if (message && content.querySelector(":scope > [aria-busy]")) fill(content, empty("Nothing to show."));
  };
  follow(part, query, (data) => show(data, content), problem, view.signal);
  return h("div", { class: "stack" }, alert, content);
}

document.addEventListener("visibilitychange", refresh);
