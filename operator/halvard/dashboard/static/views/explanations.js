import { draw, release } from "../chart.js";
import { card, empty, fill, h, menu, note } from "../dom.js";
import { offer } from "../edit.js";
import { count, short } from "../format.js";
import { live, refresh } from "../live.js";
import { remember, route } from "../route.js";
import { theme } from "../theme.js";

function advice(study, items) {
  const button = ({ edit }, index) =>
    h("button", { id: `advice-${index}`, onclick: () => offer(study, "Follow this advice", edit) }, "Review the edit");
  const line = (item, index) =>
    h("li", { class: "row apart" }, h("span", {}, item.text), item.edit && button(item, index));
  return items.length
    ? h("ul", { class: "lines" }, items.map(line))
    : note("Nothing in the trials calls for a change.");
}

function formula(found) {
  if (!found?.text) return note("No short formula fits these trials.");
  return [
    h("pre", { class: "formula" }, found.text),
    note(`On held-out settings it is typically ${short(found.error, 2)} from the model.`),
  ];
}

export function explanations(study) {
  // These outlive each update, so that the figures keep their zoom.
  const [top, words, picker, importance, ablation, dependence] = Array.from({ length: 6 }, () =>
    h("div", { class: "stack" }),
  );
  const body = h(
    "div",
    { class: "stack" },
    h("div", { class: "pair" }, card(null, importance), card(null, ablation)),
    words,
    h("section", { class: "card picked" }, picker, dependence),
  );

  const showDependence = ({ dependence: drawings }) => {
    const names = drawings.map(({ parameter }) => parameter);
    const drawing = drawings.find(({ parameter }) => parameter === route().get("parameter")) ?? drawings[0];
    const choose = (parameter) => {
      remember({ parameter });
      showDependence({ dependence: drawings });
    };
    fill(picker, drawing && menu("Parameter", names, drawing.parameter, choose));
    return draw(dependence, drawing ?? { note: "No parameter varies." });
  };

  const show = async (data, element) => {
    const choose = (metric) => {
      remember({ metric });
      refresh();
    };
    const learned =
      !data.note && note(`Learned from ${count(data.trials)} trials, and weighed evenly over the whole search space.`);
    fill(
      top,
      h(
        "div",
        { class: "row apart" },
        data.metrics.length > 1 && menu("Objective", data.metrics, data.metric, choose),
        learned,
      ),
    );
    if (data.note) {
      release(body);
      for (const figure of [importance, ablation, dependence]) fill(figure);
      return fill(element, top, card(null, empty(data.note)));
    }
    if (!body.isConnected) fill(element, top, body);
    fill(
      words,
      h("div", { class: "pair" }, card("Advice", advice(study, data.advice)), card("Formula", formula(data.formula))),
    );
    await Promise.all([draw(importance, data.importance), draw(ablation, data.ablation), showDependence(data)]);
  };
  const query = () => ({ study, theme: theme(), ...(route().has("metric") && { metric: route().get("metric") }) });
  return live("explanations", query, show, "Learning from the trials…");
}
