export function short(value, digits = 5) {
  if (value == null) return "–";
  if (typeof value !== "number" || Number.isSafeInteger(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

export const count = (number) => String(number).replace(/(?<!\..*)\B(?=(\d{3})+\b)/g, ",");
export const shortened = (values) => Object.entries(values).map(([name, value]) => [name, short(value)]);
export const total = (counts) => Object.values(counts).reduce((sum, number) => sum + number, 0);

function scaled(value, units) {
  const [size, unit] = units.findLast(([size]) => value >= size) ?? units[0];
  return `${short(value / size, 3)} ${unit}`;
}

export const duration = (seconds) =>
  scaled(seconds, [
    [1, "s"],
    [60, "min"],
    [3600, "h"],
    [86400, "d"],
  ]);
export const energy = (joules) =>
  scaled(joules, [
    [1, "J"],
    [3600, "Wh"],
    [3.6e6, "kWh"],
  ]);
export const mass = (grams) =>
  scaled(grams, [
    [0.001, "mg"],
    [1, "g"],
    [1000, "kg"],
  ]);
