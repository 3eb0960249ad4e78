import { badge, card, empty, facts, fill, h, note, table } from "../dom.js";
import { duration, energy, short, shortened } from "../format.js";
import { live } from "../live.js";
import { route } from "../route.js";

function course({ resource, seconds, joules, worker, attempt, startTime }) {
  const known = {
    Reached: resource,
    Time: duration(seconds),
    Energy: joules && energy(joules),
    Worker: worker,
    Attempt: attempt,
    Started: startTime,
  };
  return facts(shortened(known).filter(([name]) => known[name] != null));
}

function details({ number, params, status }, element) {
  const title = h(
    "div",
    { class: "row" },
    h("h2", {}, `Trial ${number}`),
    badge(status.phase),
    h("b", {}, status.reason),
  );
  const rungs = status.rungs.map(({ resource, metrics }) => [
    resource,
    shortened(metrics)
      .map((pair) => pair.join(" "))
      .join(", "),
  ]);
  const metrics = shortened(status.metrics);
  fill(
    element,
    card(null, title, status.message && h("pre", { id: "message", tabindex: 0 }, status.message), course(status)),
    h(
      "div",
      { class: "pair" },
      card("Settings", facts(Object.entries(params).map(([name, value]) => [name, String(value)]))),
      card(
        "Results",
        metrics.length ? facts(metrics) : note("None."),
        rungs.length > 0 && table(["Rung", "Result"], rungs),
      ),
    ),
  );
}

// It follows the end of the log, unless the reader has scrolled away from there.
function log({ text, cut }, element) {
  if (!text) return fill(element, empty("No output is kept for this trial."));
  const old = element.querySelector("pre");
  const place = old && old.scrollHeight - old.scrollTop - old.clientHeight > 4 ? old.scrollTop : null;
  const lines = h("pre", { id: "log", tabindex: 0 }, text);
  fill(element, cut && note("This is the end of it. `halvard logs` prints more."), lines);
  lines.scrollTop = place ?? lines.scrollHeight;
}

export function trial(study) {
  const query = { study, trial: route().get("trial") };
  return [
    live("trial", () => query, details),
    card(
      "Log",
      live("log", () => query, log),
    ),
  ];
}
