import { report, send } from "../api.js";
import { card, field, fill, h, note, options, table } from "../dom.js";
import { complaint, offer } from "../edit.js";
import { short, shortened } from "../format.js";
import { live } from "../live.js";

const range = ({ values, min, max, log }) =>
  values ? values.join(", ") : `${min} to ${max}${log ? ", log scale" : ""}`;

// A control for a parameter, and what it holds. A choice goes by its place, so that 1, "1" and true stay apart.
function entry(parameter, required) {
  const { values, min, max, type } = parameter;
  const choices = values?.map((value, place) => h("option", { value: place }, String(value)));
  const control = values
    ? h("select", {}, !required && h("option", { value: "" }, "Any"), choices)
    : h("input", {
        type: "number",
        min,
        max,
        step: type === "int" ? 1 : "any",
        required,
        placeholder: `${short(min)} to ${short(max)}`,
      });
  const value = () => (control.value === "" ? undefined : values ? values[control.value] : Number(control.value));
  return { control, value };
}

function form(study, title, controls, request) {
  const problem = h("p", { class: "problem", role: "alert", hidden: true });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      const [action, body] = request();
      offer(study, title, await send(action, { study, ...body }));
      problem.hidden = true;
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: complaint(error) });
    }
  };
  const submit = h("div", {}, h("button", { class: "primary" }, "Review the edit"));
  return h(
    "form",
    { class: "stack", "aria-label": title, onsubmit },
    h("div", { class: "fields" }, controls),
    problem,
    submit,
  );
}

function priorForm(study, parameters) {
  let current;
  const place = h("div");
  const showValue = () =>
    fill(place, field("Likeliest value", (current = entry(parameters[name.selectedIndex], true)).control));
  const name = h("select", { onchange: showValue }, options(parameters.map(({ name }) => name)));
  const confidence = h("select", {}, options(["low", "medium", "high"]));
  confidence.value = "medium";
  showValue();
  const request = () => ["prior", { parameter: name.value, value: current.value(), confidence: confidence.value }];
  return form(study, "Set a prior", [field("Parameter", name), place, field("Confidence", confidence)], request);
}

function pickForm(study, parameters) {
  const entries = parameters.map((parameter) => [parameter.name, entry(parameter, false)]);
  const request = () => ["pick", { params: Object.fromEntries(entries.map(([name, { value }]) => [name, value()])) }];
  return form(
    study,
    "Queue a trial",
    entries.map(([name, { control }]) => field(name, control)),
    request,
  );
}

function forms(study, parameters) {
  if (report)
    return note("A report cannot change the study. It offers the patches below; `halvard ui` has forms for any other.");
  return h(
    "div",
    { class: "pair" },
    card(
      "Set a prior",
      note("The search looks there first, and forgets it if the results disagree."),
      priorForm(study, parameters),
    ),
    card(
      "Queue a trial",
      note("It runs next, and is trained in full. What you leave empty is drawn."),
      pickForm(study, parameters),
    ),
  );
}

export function steering(study) {
  const present = h("div", { class: "stack" });
  let space;
  const show = ({ parameters, handPicked, best }, element) => {
    // The forms are left alone, with what has been typed in them, unless the space itself changes.
    const latest = JSON.stringify(parameters.map(({ prior, ...rest }) => rest));
    if (latest !== space) fill(element, forms(study, parameters));
    space = latest;
    const adopt = ({ name }, { edit }) =>
      edit &&
      h(
        "button",
        { id: `adopt-${name}`, onclick: () => offer(study, `Set a prior for ${name}`, edit) },
        "Make it the prior",
      );
    const prior = ({ prior }) => (prior ? `${short(prior.value)} (${prior.confidence} confidence)` : "–");
    const row = (p, index) => [p.name, p.type, range(p), prior(p), short(best[index].value), adopt(p, best[index])];
    const picks = handPicked.map((pick) =>
      h(
        "li",
        {},
        shortened(pick)
          .map((pair) => pair.join(" = "))
          .join(", "),
      ),
    );
    fill(
      present,
      card("Search space", table(["Parameter", "Type", "Values", "Prior", "Best so far", ""], parameters.map(row))),
      card("Hand-picked trials", picks.length ? h("ul", { class: "lines" }, picks) : note("None.")),
    );
  };
  return [live("space", () => ({ study }), show), present];
}
