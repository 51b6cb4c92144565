// What follows a change to the ledger: a line that says what was done, with the way to undo it.

import { api } from "../api.js";
import { button, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { icon } from "../ui/icons.js";
import { keepPlace } from "../ui/listing.js";
import { action } from "../ui/states.js";
import { form } from "../ui/tool-form.js";

const SHOWN_MILLISECONDS = 12_000;
const toast = h("div", { class: "toast no-print", role: "status" });
let timer = 0;
const newestSeen = { portfolio: 0, budget: 0 };

/** Read the ledger, and note how far its log has come. @param {Kind} kind */
export async function readLedger(kind) {
  const ledger = await api.ledger(kind);
  newestSeen[kind] = ledger.imports.at(-1)?.id ?? 0;
  return ledger;
}

/**
 * To be called once a change is saved. It draws the view again, unless that `isShown` already. `offer` goes beside Undo.
 * The change is these `files`, or else the last entry of the log if that is new: a save that changes nothing makes none.
 * @typedef {(how?: { offer?: Child, isShown?: boolean, files?: Api["Imported"][] }) => Promise<unknown>} Changed
 */

/** @param {Kind} kind @param {() => unknown} redraw @returns {Changed} */
export function afterChange(kind, redraw) {
  return async ({ offer, isShown, files } = {}) => {
    const [seen, backToPlace] = [newestSeen[kind], keepPlace()];
    const [{ imports }] = await Promise.all([readLedger(kind), isShown || redraw()]);
    backToPlace();
    const made = files
      ? imports.filter(({ id }) => files.some((file) => file.import_id === id))
      : imports.slice(-1).filter(({ id }) => id > seen);
    if (made.length === 0) return fill(toast);
    const trouble = h("div");
    const undo = action(trouble, async () => {
      for (; made.length > 0; made.pop()) await api.undo(kind, made[made.length - 1].id);
      await redraw();
      fill(toast);
    });
    const close = button([icon("close"), h("span", "unseen", "Dismiss")], () => fill(toast), "quiet small");
    const aside = files?.reduce((sum, file) => sum + file.set_aside.length, 0);
    const what = made.length > 1 ? counted(made.length, "file") : made[0].source;
    const said = h("span", {}, h("b", {}, "Saved. "), what, aside ? `, with ${counted(aside, "row")} set aside` : "");
    document.body.append(toast);
    fill(toast, said, h("div", "row", offer, button("Undo", undo, "small"), close), trouble);
    const fade = () => (toast.matches(":hover, :focus-within") ? (timer = setTimeout(fade, 1000)) : fill(toast));
    clearTimeout(timer);
    timer = setTimeout(fade, SHOWN_MILLISECONDS);
    addEventListener("hashchange", () => fill(toast), { once: true });
  };
}

/**
 * A form that saves something, and keeps what was typed if that is refused.
 * @param {() => Promise<unknown>} save @param {Changed} changed @param {Child[]} content
 */
export function editForm(save, changed, ...content) {
  const trouble = h("div");
  const submit = action(trouble, () => save().then(() => changed()));
  return form(submit, content, trouble);
}
