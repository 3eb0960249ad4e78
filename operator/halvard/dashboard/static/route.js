// What is shown lies in the address after #, so every view can be bookmarked, in a report too.

export const route = () => new URLSearchParams(location.hash.slice(1));
export const link = (fields) => `#${new URLSearchParams(fields)}`;
export const trialLink = (study, trial) => link({ study, view: "trial", trial });

// Records a choice within a view, without drawing the view again.
export function remember(fields) {
  const next = route();
  for (const [name, value] of Object.entries(fields)) value ? next.set(name, value) : next.delete(name);
  history.replaceState(null, "", link(next));
}
