import { chart } from "../chart.js";
import { badge, card, empty, facts, fill, h, note, prose, tile } from "../dom.js";
import { count, duration, short, shortened, total } from "../format.js";
import { live } from "../live.js";
import { trialLink } from "../route.js";

function tiles(state, element) {
  const { objectives, best, counts, budget, seconds, fullTrainings, energy, sampler, scheduler } = state;
  const [goal] = objectives;
  const phases = Object.entries(counts).filter(([, number]) => number);
  const outOf = (limit) => (limit ? ` of ${count(limit)}` : "");
  const trials = tile(
    "Trials",
    count(total(counts)) + outOf(budget.trials),
    phases.map(([phase, number]) => `${count(number)} ${phase}`).join(" · "),
  );
  const bar = h("div", { class: "bar", "aria-hidden": "true" });
  for (const [phase, number] of [...phases, ["left", Math.max(0, (budget.trials ?? 0) - total(counts))]]) {
    if (number) bar.appendChild(h("i", { class: phase })).style.flexGrow = number;
  }
  trials.append(bar);
  const trainings = fullTrainings ? `${short(fullTrainings, 4)}${outOf(budget.fullTrainings)} full trainings` : "";
  fill(
    element,
    h(
      "div",
      { class: "tiles" },
      tile(
        `Best ${goal.metric}`,
        short(best?.score),
        best ? `trial ${best.trial} · ${goal.direction}` : goal.direction,
      ),
      trials,
      tile("Time", duration(seconds) + (budget.duration ? ` of ${budget.duration}` : ""), trainings),
      budget.joules ? tile("Energy", `${count(Math.round(energy?.joules ?? 0))}${outOf(budget.joules)} J`) : null,
      tile("Sampler", sampler ?? "–", scheduler && `scheduler ${scheduler}`),
    ),
    state.model && card("The saved model", h("p", {}, state.model)),
  );
}

function winner(study, { best, objectives }) {
  if (!best) return empty("No trial has been trained to the end yet.");
  const open = h("a", { id: "best", href: trialLink(study, best.trial) }, `Open trial ${best.trial}`);
  const values = objectives.map(({ metric }) => `${metric} ${short(best.metrics[metric], 3)}`).join(", ");
  const partial = `Best on ${objectives[0].metric} alone, with ${values}. The Pareto front shows what else to pick.`;
  return [objectives.length > 1 && note(partial), facts(shortened(best.params)), h("p", {}, open)];
}

function conditions({ conditions, strategy, setAside }) {
  const line = ({ type, status, reason, message }) =>
    h(
      "li",
      {},
      badge(status === "True" ? type : `Not ${type.toLowerCase()}`),
      " ",
      h("b", {}, reason),
      " ",
      prose(message),
    );
  const aside = setAside ? note(`${count(setAside)} trials no longer fit the edited spec, and are set aside.`) : null;
  // As in `halvard status`: Ready and Stalled repeat the others, and that a study has not failed is no news.
  const news = conditions.filter(
    ({ type, status }) => !["Ready", "Stalled"].includes(type) && (status === "True") !== (type === "Pruning"),
  );
  return [
    news.length ? h("ul", { class: "lines" }, news.map(line)) : note("Nothing to report."),
    strategy && note(strategy),
    aside,
  ];
}

export function overview(study) {
  const details = h("div", { class: "pair" });
  const show = (state, element) => {
    tiles(state, element);
    fill(details, card("Best settings", winner(study, state)), card("Conditions", conditions(state)));
  };
  const charts = [chart(study, "best_over_time"), chart(study, "best_over_compute")];
  return [live("state", () => ({ study }), show), h("div", { class: "pair" }, charts), details];
}
