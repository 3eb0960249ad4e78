import { card, h, note, table } from "../dom.js";
import { short, shortened } from "../format.js";
import { trialLink } from "../route.js";

const HELP =
  "No trial is best on every objective. A balance is the one nearest to that, with each objective scaled to its range on the front.";

export function landmarks(study, { metrics, summary }) {
  const row = ({ role, trial, metrics: values, params }) => [
    role,
    h("a", { href: trialLink(study, trial) }, `Trial ${trial}`),
    ...metrics.map((metric) => short(values[metric], 3)),
    shortened(params)
      .map((pair) => pair.join("="))
      .join(" "),
  ];
  const rows = summary.landmarks.map(row);
  return card("What to pick", rows.length > 1 && note(HELP), table(["Choice", "Trial", ...metrics, "Settings"], rows));
}
