// What has been imported, with the ways to undo it, export it, and add to it or correct it without a file.

import { api, path } from "../api.js";
import { button, h } from "../dom.js";
import { day, words } from "../format.js";
import { go, to } from "../routing.js";
import { fieldsOf, valuesOf } from "../ui/fields.js";
import { card, confirmed, fold, heading, table, tabs } from "../ui/layout.js";
import { action } from "../ui/states.js";
import { fieldGrid, form } from "../ui/tool-form.js";
import { importer } from "./importer.js";

const EXPORTS = { portfolio: ["holdings", "trades"], budget: ["transactions"] };

/**
 * A page about what files hold. Until there are any, it is only the way to import one.
 * @param {Kind} kind @param {string} about
 * @param {Record<string, [string, () => Child]>} views Each one's label and content, by name.
 * @param {string | undefined} asked
 */
export async function ledgerPage(kind, about, views, asked) {
  const ledger = await api.ledger(kind);
  const head = heading(words(kind), about);
  const adding = () => [importer(kind, ledger, () => go(to(kind))), kind === "portfolio" && holdingForm()];
  if (ledger.imports.length === 0) return [head, adding()];
  /** @type {typeof views} */
  const all = { ...views, files: ["Files", () => [adding(), corrections(kind, ledger), history(kind, ledger)]] };
  const open = asked && Object.hasOwn(all, asked) ? asked : Object.keys(all)[0];
  return [
    head,
    tabs(
      kind,
      Object.entries(all).map(([name, [label]]) => [name, label]),
      open,
    ),
    all[open][1](),
  ];
}

/** @param {Kind} kind @param {Api["Ledger"]} ledger */
function history(kind, { imports }) {
  const trouble = h("div");
  const rows = [...imports].reverse().map(({ id, source, made, added }) => {
    const undo = action(trouble, async () => {
      if (!(await confirmed(`Take back all that came from “${source}”?`, "Undo"))) return;
      await api.undo(kind, id);
      go();
    });
    return [source, day(made), String(added), button(["Undo", h("span", "unseen", ` ${source}`)], undo, "small")];
  });
  const exports = EXPORTS[kind].map((name) =>
    h("a", { class: "button small", href: path`exports/${name}`, download: true }, `Export ${name}`),
  );
  const columns = ["Source", "Date", "Records", h("span", "unseen", "Undo")];
  return card(
    "Imported so far",
    table("Imports", columns, rows, (column) => column > 1),
    trouble,
    h("div", "row", exports),
  );
}

const TEXT = { type: "string" };

/**
 * @param {Kind} kind The page to open once it is saved.
 * @param {Parameters<typeof api.correct>[0]} what @param {string} verb
 * @param {string[]} required @param {Record<string, import("../ui/fields.js").Schema>} properties
 */
function changeForm(kind, what, verb, required, properties) {
  const [fields, trouble] = [fieldsOf({ required, properties }), h("div")];
  const save = action(trouble, async () => {
    await api.correct(what, valuesOf(fields));
    go(to(kind));
  });
  return form(save, fieldGrid(fields), trouble, h("div", "row", h("button", "button", verb)));
}

/** @param {string} title @param {Child[]} content */
function section(title, ...content) {
  return h("section", "card stack by-hand", h("h2", {}, title), content);
}

function holdingForm() {
  const fields = changeForm("portfolio", "holdings", "Save the holding", ["ticker", "quantity"], {
    ticker: TEXT,
    quantity: { type: "number", title: "Shares", minimum: 0, description: "0 removes the holding." },
    cost: { type: "number", title: "Total cost", minimum: 0 },
    acquired: { ...TEXT, format: "date", title: "Bought on" },
    account: TEXT,
  });
  return section("Or type in a holding", fields);
}

/** @param {Kind} kind @param {Api["Ledger"]} ledger */
function corrections(kind, { accounts, categories }) {
  const account = changeForm(kind, "accounts", "Save the account", ["name"], {
    name: { title: "Account", enum: accounts.map((each) => each.name) },
    new_name: TEXT,
    account_type: { enum: kind === "portfolio" ? ["taxable", "ira", "roth"] : ["bank", "card"] },
  });
  const ticker = changeForm(kind, "tickers", "Save the ticker", ["old", "new"], {
    old: { ...TEXT, title: "As in the file", description: "Such as an ISIN." },
    new: { ...TEXT, title: "Its ticker" },
  });
  const category = changeForm(kind, "categories", "Save the rule", ["phrase", "category"], {
    phrase: { ...TEXT, title: "Description holds", description: "Such as a merchant's name." },
    category: { enum: categories },
  });
  return section(
    "Corrections",
    kind === "portfolio" ? fold("Give a security its ticker", ticker) : fold("Put a merchant in a category", category),
    fold("Rename an account, or change its type", account),
  );
}
