import { badge, card, empty, fill, h, table } from "../dom.js";
import { count, duration, short, total } from "../format.js";
import { live } from "../live.js";
import { link } from "../route.js";

const goals = (state) => state.objectives.map(({ direction, metric }) => `${direction} ${metric}`).join(", ");

export function studyTable(states) {
  const cells = (state) => [
    h("a", { id: `study-${state.key}`, href: link({ study: state.key, view: "overview" }) }, state.key),
    ...(state.problem
      ? [badge("Unreadable"), state.problem, "", "", "", "", ""]
      : [
          badge(state.phase),
          goals(state),
          short(state.best?.score),
          count(total(state.counts)),
          count(state.counts.failed),
          [state.sampler, state.scheduler].filter(Boolean).join(" + "),
          duration(state.seconds),
        ]),
  ];
  return table(["Study", "State", "Goal", "Best", "Trials", "Failed", "Method", "Time"], states.map(cells));
}

export function studies() {
  const none = "No study yet. One that is started will appear here.";
  const show = (states, element) => fill(element, states.length ? studyTable(states) : empty(none));
  return card(
    null,
    live("studies", () => ({}), show),
  );
}
