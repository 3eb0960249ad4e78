import { chart } from "../chart.js";
import { card, fill, h, menu, note, table, tile } from "../dom.js";
import { offer } from "../edit.js";
import { short } from "../format.js";
import { live, refresh } from "../live.js";
import { remember, route, trialLink } from "../route.js";
import { landmarks } from "./landmarks.js";

const INDICATORS = {
  hypervolume: ["Hypervolume", "what it covers; more is better"],
  spacing: ["Spacing", "unevenness; less is better"],
  maximum_spread: ["Maximum spread", "its reach; more is better"],
  r2: ["R2", "gap to the ideal; less is better"],
};

function question(study, { metrics, choices, canFollow }) {
  const choice = ({ name, points, edit }) =>
    h(
      "div",
      { class: "option stack" },
      table(
        metrics,
        points.map((point) => point.map((value) => short(value))),
      ),
      h("button", { id: `prefer-${name}`, onclick: () => offer(study, `Prefer ${name}`, edit) }, `I prefer ${name}`),
    );
  if (!canFollow)
    return note(
      "Nothing is asked, as this study could not follow the answers. That takes sampler `auto` or `gp`, without `bohb`, `priorband` or `parego`.",
    );
  return choices.length ? h("div", { class: "pair" }, choices.map(choice)) : note("There is no new pair to ask about.");
}

export function front(study) {
  const kind = () => route().get("kind") ?? "trade-offs";
  const choose = (chosen) => {
    remember({ kind: chosen });
    refresh();
  };
  const show = (data, element) => {
    if (!data) return fill(element);
    const { indicators, words, favourite } = data.summary;
    const tiles = Object.entries(INDICATORS).map(([name, [title, help]]) =>
      tile(title, short(indicators?.[name], 3), help),
    );
    const liked =
      favourite != null &&
      h(
        "p",
        {},
        h("a", { id: "favourite", href: trialLink(study, favourite) }, `Open trial ${favourite}, the likely favourite`),
      );
    const kinds = data.canFollow && menu("Choose between", ["trade-offs", "fronts"], kind(), choose);
    const asking = card("Which would you rather have?", note(words), kinds, question(study, data), liked);
    fill(element, landmarks(study, data), asking, h("div", { class: "tiles" }, tiles));
  };
  return [chart(study, "front"), live("preferences", () => ({ study, kind: kind() }), show)];
}
