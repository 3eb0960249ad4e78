// The frame around the views, and which of them the address names.

import { load } from "./api.js";
import { chart, release } from "./chart.js";
import { badge, empty, fill, h } from "./dom.js";
import { leaveView, live } from "./live.js";
import { link, route } from "./route.js";
import { compare } from "./views/compare.js";
import { energy } from "./views/energy.js";
import { explanations } from "./views/explanations.js";
import { front } from "./views/front.js";
import { overview } from "./views/overview.js";
import { steering } from "./views/steering.js";
import { studies } from "./views/studies.js";
import { trial } from "./views/trial.js";
import { trials } from "./views/trials.js";

const figure = (name) => (study) => h("div", { class: "tall" }, chart(study, name));

const GENERAL = { studies: ["Studies", studies], compare: ["Compare", compare] };
const GROUPS = {
  Progress: {
    overview: ["Overview", overview],
    trials: ["Trials", trials],
    curves: ["Learning curves", figure("curves")],
    timeline: ["Timeline", figure("timeline")],
  },
  Search: {
    parallel: ["Parallel coordinates", figure("parallel")],
    footprint: ["Footprint", figure("footprint")],
    fidelities: ["Fidelities", figure("fidelities")],
    front: ["Pareto front", front],
  },
  Insight: { explanations: ["Explanations", explanations], energy: ["Energy", energy], steering: ["Steer", steering] },
};
const OF_A_STUDY = Object.assign({ trial: ["Trial", trial] }, ...Object.values(GROUPS));
const [main, nav, heading] = ["main", "nav", "#heading"].map((selector) => document.querySelector(selector));

function links(views, current, fields) {
  return Object.entries(views).map(([view, [title]]) =>
    h("a", { id: `to-${view}`, href: link({ ...fields, view }), "aria-current": view === current && "page" }, title),
  );
}

function studyHeading(study) {
  const show = ({ name, namespace, phase }, element) =>
    fill(element, h("div", { class: "row" }, h("h1", {}, name), badge(phase), h("span", { class: "note" }, namespace)));
  return live("state", () => ({ study }), show, study);
}

function show() {
  const study = route().get("study");
  const view = route().get("view") ?? (study ? "overview" : "studies");
  const views = study ? OF_A_STUDY : GENERAL;
  const [title, build] = Object.hasOwn(views, view)
    ? views[view]
    : ["Not found", () => empty("There is no such view.")];
  leaveView();
  release(main);
  document.title = [title, study, "Halvard"].filter(Boolean).join(" · ");
  const current = view === "trial" ? "trials" : view;
  const groups = Object.entries(study ? GROUPS : {});
  fill(
    nav,
    links(GENERAL, current),
    groups.map(([name, views]) => [h("h2", {}, name), links(views, current, { study })]),
  );
  fill(heading, study ? studyHeading(study) : h("h1", {}, title));
  main.className = `stack view-${view}`;
  main.replaceChildren(...[build(study)].flat());
}

document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  if (!nav.contains(document.activeElement)) main.focus({ preventScroll: true });
});
if (!location.hash) {
  const keys = await load("keys", {}).then(JSON.parse, () => []);
  if (keys.length === 1) history.replaceState(null, "", link({ study: keys[0], view: "overview" }));
}
show();
