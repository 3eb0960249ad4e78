import { chart } from "../chart.js";
import { card, fill, h, tile } from "../dom.js";
import * as format from "../format.js";
import { live } from "../live.js";

function summary({ joules, grams, source, is_estimate, saved, words }, element) {
  const known = (value, spell) => (value ? spell(value) : "–");
  const trainings = saved?.full_trainings ? `${format.short(saved.full_trainings, 3)} full trainings` : "";
  const tiles = [
    tile(is_estimate ? "Energy (an estimate)" : "Energy", known(joules, format.energy), source && `source: ${source}`),
    tile(is_estimate ? "CO₂ (an estimate)" : "CO₂", known(grams, format.mass)),
    tile("Time saved by pruning", known(saved?.seconds, format.duration), trainings),
    tile("Energy saved by pruning", known(saved?.joules, format.energy)),
  ];
  const lines = h(
    "ul",
    { class: "lines" },
    words.map((sentence) => h("li", {}, sentence)),
  );
  fill(element, h("div", { class: "tiles" }, tiles), card("In words", lines));
}

export const energy = (study) => [live("energy", () => ({ study }), summary), chart(study, "energy")];
