// Light or dark as the system is, until the reader chooses.

import { refresh } from "./live.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const button = document.getElementById("theme");

export const theme = () => localStorage.getItem("halvard-theme") ?? (system.matches ? "dark" : "light");

function paint() {
  document.documentElement.dataset.theme = theme();
  button.textContent = theme() === "dark" ? "Light theme" : "Dark theme";
  refresh();
}

button.addEventListener("click", () => {
  localStorage.setItem("halvard-theme", theme() === "dark" ? "light" : "dark");
  paint();
});
system.addEventListener("change", paint);
paint();
