import { badge, card, empty, field, fill, h, options } from "../dom.js";
import { count, short } from "../format.js";
import { live } from "../live.js";
import { remember, route, trialLink } from "../route.js";

const PAGE = 50;
const PHASES = ["Pending", "Running", "Paused", "Succeeded", "Pruned", "Failed"];
const [NUMBER, PHASE] = [0, 1];

// Missing values come last in either direction.
function order(column, sign) {
  return ({ [column]: a }, { [column]: b }) => {
    if (a == null || b == null) return (a == null) - (b == null);
    const numbers = typeof a === "number" && typeof b === "number";
    return sign * (numbers ? a - b : String(a).localeCompare(String(b), "en", { numeric: true }));
  };
}

function chosen({ columns, rows }) {
  const { sort, down, phase, find = "" } = Object.fromEntries(route());
  const matches = (cell) => cell != null && short(cell).toLowerCase().includes(find.toLowerCase());
  const column = Math.max(
    NUMBER,
    columns.findIndex(({ id }) => id === sort),
  );
  const kept = rows.filter((row) => (!phase || row[PHASE] === phase) && (!find || row.some(matches)));
  return { column, down: Boolean(down), rows: kept.sort(order(column, down ? -1 : 1)) };
}

export function trials(study) {
  let redraw = () => {};
  const choose = (fields) => {
    remember({ page: null, ...fields });
    redraw();
  };

  const show = (data, element) => {
    redraw = () => show(data, element);
    const { column, down, rows } = chosen(data);
    const pages = Math.ceil(rows.length / PAGE);
    const page = Math.max(1, Math.min(pages, parseInt(route().get("page")) || 1));
    const heading = ({ id, title }, index) =>
      h(
        "th",
        { scope: "col", "aria-sort": index === column && (down ? "descending" : "ascending") },
        h(
          "button",
          { id: `sort-${id}`, onclick: () => choose({ sort: id, down: index === column && !down && 1 }) },
          title,
        ),
      );
    const line = ([number, phase, ...cells]) =>
      h(
        "tr",
        {},
        h(
          "td",
          {},
          h("a", { id: `trial-${number}`, href: trialLink(study, number) }, number),
          number === data.best && h("span", { class: "mark" }, "best"),
        ),
        h("td", {}, badge(phase)),
        cells.map((cell) => h("td", {}, short(cell))),
      );
    const turn = (label, to) =>
      h(
        "button",
        { id: label, "aria-disabled": String(to < 1 || to > pages), onclick: () => choose({ page: to }) },
        label,
      );
    const head = h("thead", {}, h("tr", {}, data.columns.map(heading)));
    const body = h("tbody", {}, rows.slice((page - 1) * PAGE, page * PAGE).map(line));
    const scrolled = element.querySelector(".scroll")?.scrollLeft ?? 0;
    const scroll = h("div", { class: "scroll" }, h("table", {}, head, body));
    const place = h("span", { class: "note" }, `${count(rows.length)} trials · page ${page} of ${pages}`);
    const pager = h("div", { class: "row end" }, place, turn("Previous", page - 1), turn("Next", page + 1));
    fill(element, rows.length ? [scroll, pager] : empty(data.rows.length ? "No trial matches." : "No trial yet."));
    scroll.scrollLeft = scrolled;
  };

  const find = h("input", { type: "search", value: route().get("find"), oninput: () => choose({ find: find.value }) });
  const phase = h(
    "select",
    { onchange: () => choose({ phase: phase.value }) },
    h("option", { value: "" }, "Any"),
    options(PHASES),
  );
  phase.value = route().get("phase") ?? "";
  const filters = h("div", { class: "row" }, field("Find", find), field("Phase", phase));
  return card(
    null,
    filters,
    live("trials", () => ({ study }), show),
  );
}
