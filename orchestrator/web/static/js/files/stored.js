// The frame of a page about what files hold, and its view of the accounts and of all that can be undone.

import { api, path } from "../api.js";
import { button, h } from "../dom.js";
import { counted, day, words } from "../format.js";
import { go } from "../routing.js";
import { labelled, select } from "../ui/fields.js";
import { card, confirmed, fold, heading, tabs } from "../ui/layout.js";
import { listing, twoLines } from "../ui/listing.js";
import { action } from "../ui/states.js";
import { ACCOUNT_TYPES } from "./accounts.js";
import { afterChange, editForm, readLedger } from "./changes.js";
import { importer } from "./importer.js";

const EXPORTS = { portfolio: ["holdings", "trades"], budget: ["transactions"] };
const RECENT = 20;

/**
 * Until something is stored, it is only the ways to begin.
 * @param {Kind} kind @param {string} about @param {Visit} visit
 * @param {Record<string, [Child, (ledger: Api["Ledger"]) => Child]>} views Each one's label and content, by name.
 * @param {(ledger: Api["Ledger"]) => Child} [byHand] The way to begin with no file.
 */
export async function ledgerPage(kind, about, { parts: [asked], signal }, views, byHand) {
  const ledger = await readLedger(kind);
  const files = importer(kind, ledger, afterChange(kind, go), signal);
  if (ledger.imports.length === 0) return [heading(words(kind), about), files.element, files.zone(), byHand?.(ledger)];
  /** @type {typeof views} */
  const all = { ...views, files: ["Files", () => [accountList(kind, ledger), history(kind, ledger)]] };
  const open = asked && Object.hasOwn(all, asked) ? asked : Object.keys(all)[0];
  const labels = Object.entries(all).map(([name, [label]]) => /** @type {[string, Child]} */ ([name, label]));
  return [heading(words(kind), "", files.picker()), files.element, tabs(kind, labels, open), all[open][1](ledger)];
}

/** @param {Kind} kind @param {Api["Ledger"]} ledger */
function accountList(kind, { accounts }) {
  /** @param {Api["Account"]} account */
  function open({ name, type, currency }) {
    const named = h("input", { type: "text", value: name, required: true });
    const typed = select(Object.entries(ACCOUNT_TYPES[kind]), type);
    const money = h("input", { type: "text", value: currency, required: true });
    const save = () =>
      api.correct("accounts", {
        name,
        new_name: named.value,
        account_type: typed.value === type ? null : typed.value,
        currency: money.value,
      });
    const fields = [
      labelled("Name", named),
      labelled("Type", typed),
      labelled("Currency", money),
      h("button", "button primary", "Save the account"),
    ];
    return editForm(save, afterChange(kind, go), h("div", "inline", fields));
  }

  const listed = listing(
    "Accounts",
    [
      { label: "Account", cell: (account) => account.name },
      { label: "Type", cell: (account) => ACCOUNT_TYPES[kind][account.type] },
      { label: "Currency", kind: "number", cell: (account) => account.currency },
    ],
    [{ rows: accounts }],
    { open },
  );
  return accounts.length > 0 && card("Accounts", listed);
}

/** @param {Kind} kind @param {Api["Ledger"]} ledger */
function history(kind, { imports }) {
  const trouble = h("div");

  /** @param {Api["Import"]} entry */
  function undoButton({ id, source }) {
    const undo = action(trouble, async () => {
      if (!(await confirmed(`Take back all that came from “${source}”?`, "Undo"))) return;
      await api.undo(kind, id);
      go();
    });
    return button(["Undo", h("span", "unseen", ` ${source}`)], undo, "small");
  }

  const about = (/** @type {Api["Import"]} */ { made, added, accounts }) =>
    [day(made), accounts.join(", "), added > 0 && counted(added, "record")].filter(Boolean).join(" · ");
  /** @param {string} label @param {Api["Import"][]} rows */
  const listed = (label, rows) =>
    listing(
      label,
      [
        { label: "File or edit", cell: (entry) => twoLines(entry.source, about(entry)) },
        { label: "Undo", kind: "number", cell: undoButton },
      ],
      [{ rows }],
    );
  const newest = [...imports].reverse();
  const exports = EXPORTS[kind].map((name) =>
    h("a", { class: "button small", href: path`exports/${name}`, download: true }, `Export ${name}`),
  );
  return card(
    "Imports and edits",
    h("p", "fine", "Undo any of them, in any order. What the others said still stands."),
    trouble,
    listed("Imports", newest.slice(0, RECENT)),
    newest.length > RECENT && fold("Earlier", listed("Earlier imports", newest.slice(RECENT))),
    h("div", "row", exports),
  );
}
