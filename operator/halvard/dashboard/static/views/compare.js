import { report } from "../api.js";
import { draw } from "../chart.js";
import { card, fill, h } from "../dom.js";
import { live, refresh } from "../live.js";
import { remember, route } from "../route.js";
import { theme } from "../theme.js";
import { studyTable } from "./studies.js";

const AT_FIRST = 4;

export function compare() {
  let chosen = route().get("of")?.split("\n");
  const figure = h("div");
  const query = () => [...chosen.map((key) => ["study", key]), ["theme", theme()]];

  const show = (states, element) => {
    const readable = states.filter((state) => !state.problem);
    chosen ??= readable.slice(0, report ? Infinity : AT_FIRST).map((state) => state.key);
    const toggle = (key) => {
      chosen = chosen.includes(key) ? chosen.filter((other) => other !== key) : [...chosen, key];
      remember({ of: chosen.join("\n") });
      show(states, element);
      refresh();
    };
    const box = ({ key }) =>
      h("input", { type: "checkbox", id: `with-${key}`, checked: chosen.includes(key), onchange: () => toggle(key) });
    const choices = readable.map((state) => h("label", { class: "choice" }, box(state), state.key));
    const compared = readable.filter((state) => chosen.includes(state.key));
    fill(element, !report && h("div", { class: "row" }, choices), studyTable(compared));
    if (!figure.firstChild)
      fill(
        figure,
        live("comparison", query, (drawing, place) => draw(place, drawing)),
      );
  };
  return [
    card(
      "Side by side",
      live("studies", () => ({}), show),
    ),
    card(null, figure),
  ];
}
