import { card, empty, fill, h, note } from "./dom.js";
import { live } from "./live.js";
import { trialLink } from "./route.js";
import { theme } from "./theme.js";

// The buttons are listed, since some of Plotly's own lead to its web site.
const CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
};

// Plotly is large, so the page starts, and asks for its data, while that loads.
const library = new Promise((resolve) =>
  window.Plotly ? resolve() : document.getElementById("plotly").addEventListener("load", resolve),
);

function openTrial(study, { points: [point] }) {
  const trial = [point.customdata].flat()[0];
  if (Number.isInteger(trial)) location.hash = trialLink(study, trial);
}

// Draws {title, help} and a figure, or the note that says why there is none. A plot is used again, and keeps its zoom.
export async function draw(element, { title, help, figure, note: why, parameter }, study) {
  await library;
  if (!element.isConnected) return;
  const heading = h("div", { class: "caption" }, h("h2", {}, title), note(help));
  if (!figure) {
    release(element);
    return fill(element, heading, empty(why));
  }
  let plot = element.querySelector(".plot");
  const isNew = !plot;
  if (isNew) fill(element, heading, (plot = h("div", { class: "plot", role: "figure", "aria-label": title })));
  const { height, ...layout } = figure.layout;
  if (height) plot.style.minHeight = `${height}px`;
  await Plotly.react(plot, figure.data, { ...layout, uirevision: parameter ?? title }, CONFIG);
  if (isNew && study) plot.on("plotly_click", (event) => openTrial(study, event));
  plot.dataset.drawn = theme();
}

// Each plot listens to the window, which would keep it alive.
export function release(element) {
  for (const plot of element.querySelectorAll(".plot")) Plotly.purge(plot);
}

export function chart(study, name) {
  const query = () => ({ study, name, theme: theme() });
  return card(
    null,
    live("figure", query, (drawing, element) => draw(element, drawing, study)),
  );
}
