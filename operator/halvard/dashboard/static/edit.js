// Every edit is shown as a patch first. It can be copied into the manifest, applied, or both.

import { Disconnected, report, send } from "./api.js";
import { h, note } from "./dom.js";
import { refresh } from "./live.js";

export const complaint = (error) =>
  error instanceof Disconnected ? "The connection is lost. Check that halvard ui is still running." : error.message;

export function offer(study, title, { patch, text }) {
  const outcome = h("p", { role: "status" });
  const close = h("button", { onclick: () => dialog.close(), autofocus: true }, "Close");
  const attempt = (action, done) => async () => {
    try {
      await action();
      Object.assign(outcome, { className: "done", textContent: done });
    } catch (error) {
      Object.assign(outcome, { className: "problem", textContent: complaint(error) });
    }
  };
  const apply = async () => {
    close.focus();
    applyButton.disabled = true; // a second click would add the same item again
    await send("apply", { study, patch });
    refresh();
  };
  const applied = "Applied. Commit the patch too, or the manifest will undo it when it is next applied.";
  const applyButton = h("button", { class: "primary", onclick: attempt(apply, applied) }, "Apply to the study");
  const copy = h("button", { onclick: attempt(() => navigator.clipboard.writeText(text), "Copied.") }, "Copy");
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", {}, title),
    note(report ? "A report cannot change the study. This is the patch to commit." : "This is an edit to the spec."),
    h("pre", { tabindex: 0 }, text),
    outcome,
    h("div", { class: "row end" }, close, copy, !report && applyButton),
  );
  document.body.append(dialog);
  dialog.showModal();
}
