// Choosing or dropping files, which are then checked one after another.

import { uploadOf } from "../api.js";
import { announce, fill, h } from "../dom.js";
import { counted } from "../format.js";
import { icon } from "../ui/icons.js";
import { failure } from "../ui/states.js";
import { review } from "./review.js";

const WHAT = {
  portfolio: ["Drop files from your brokers", "Positions or trades, as CSV, Excel, OFX or QIF."],
  budget: ["Drop statements from your banks and cards", "As CSV, Excel, OFX, QIF, CAMT.053 or MT940."],
};

/**
 * `element` is where files are checked. They come from `picker`, from `zone`, or by a drop anywhere on the page.
 * @param {Kind} kind @param {Api["Ledger"]} ledger @param {Changed} onImported @param {AbortSignal} signal
 */
export function importer(kind, ledger, onImported, signal) {
  const element = h("div", "stack importing");

  /** @param {FileList | null | undefined} chosen */
  async function take(chosen) {
    const read = await Promise.allSettled(
      [...(chosen ?? [])].map((file) => uploadOf(file, ledger.max_bytes, "Export a shorter period.")),
    );
    const uploads = read.flatMap((each) => (each.status === "fulfilled" ? [{ ...each.value, options: {} }] : []));
    const faults = read.map((each) => each.status === "rejected" && failure(each.reason));
    /** @type {Api["Imported"][]} */
    const files = [];
    let hurry = false;
    fill(element, faults);
    // A file's preview depends on those before it, so each waits for its turn.
    for (const [at, upload] of uploads.entries()) {
      const { drawn, outcome } = review(kind, ledger, upload, { at, count: uploads.length, hurry });
      fill(element, faults, drawn).querySelector("h2")?.focus();
      const { imported, rest } = await outcome;
      if (imported) {
        files.push(imported);
        ledger.accounts.push(...imported.accounts.filter((a) => !ledger.accounts.some((b) => a.name === b.name)));
      }
      hurry ||= rest === "import";
      if (rest === "cancel" || signal.aborted) break;
    }
    if (uploads.length > 0) fill(element);
    if (files.length === 0 || signal.aborted) return;
    const records = files.reduce((sum, file) => sum + file.added, 0);
    announce(`Imported ${counted(records, "record")} from ${counted(files.length, "file")}.`);
    await onImported({ files });
  }

  function chooser() {
    const input = h("input", { type: "file", class: "unseen", multiple: true });
    input.onchange = () => {
      void take(input.files);
      input.value = "";
    };
    return input;
  }

  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") void take(event.dataTransfer.files);
  }

  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    addEventListener(type, onDrag, { signal });
  const [title, formats] = WHAT[kind];
  const about = () => h("span", "muted", `${formats} Nothing is saved until you have checked it.`);
  return {
    element,
    picker: () => h("label", "button primary picker", icon("upload"), "Import files", chooser()),
    zone: () =>
      h(
        "label",
        "drop",
        icon("upload"),
        h("b", {}, title),
        about(),
        h("span", "button primary", "Choose files"),
        chooser(),
      ),
  };
}
