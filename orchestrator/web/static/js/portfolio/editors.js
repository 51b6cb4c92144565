// Changing holdings by hand: a new purchase, a holding's lots and ticker, and an account's cash.

import { api } from "../api.js";
import { button, h } from "../dom.js";
import { editForm } from "../files/changes.js";
import { ACCOUNT_TYPES, accountField } from "../files/accounts.js";
import { to } from "../routing.js";
import { amountInput } from "../ui/amounts.js";
import { labelled, select } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { fold } from "../ui/layout.js";
import { action } from "../ui/states.js";

/** @param {string | null | undefined} value */
const dayInput = (value) => h("input", { type: "date", value, max: new Date().toLocaleDateString("sv") });
/** @param {HTMLInputElement | HTMLSelectElement} control */
const typed = (control) => control.value.trim() || null;

/** @param {Api["Account"][]} accounts @param {Changed} changed */
export function purchaseForm(accounts, changed) {
  const { input: account, names } = accountField(accounts);
  account.required = accounts.length > 1;
  account.placeholder = account.required ? "Choose or name" : (accounts[0]?.name ?? "Brokerage");
  const ticker = h("input", { type: "text", required: true, autocapitalize: "characters", autocomplete: "off" });
  const currency = h("input", { type: "text", placeholder: "As account", maxlength: 3 });
  /** @type {Record<string, [string, HTMLInputElement | HTMLSelectElement]>} */
  const controls = {
    ticker: ["Ticker", ticker],
    quantity: ["Shares", amountInput("", { required: true })],
    cost: ["Total cost", amountInput("")],
    acquired: ["Bought on", dayInput("")],
    account: ["Account", account],
    account_type: ["Type of a new account", select([["", "By its name"], ...Object.entries(ACCOUNT_TYPES.portfolio)])],
    currency: ["Currency of the cost", currency],
  };
  const values = () => Object.entries(controls).map(([name, [, control]]) => [name, typed(control)]);
  const save = () => api.correct("holdings", { ...Object.fromEntries(values()), add: true });
  const fields = Object.values(controls).map(([label, control]) => labelled(label, control));
  return editForm(save, changed, h("div", "inline", fields, names, h("button", "button primary", "Save the purchase")));
}

/** @param {Api["Account"]} account @param {Api["HoldingRow"]} held @param {Changed} changed */
export function holdingEditor({ name: account }, { ticker, lots, lot_currency, has_report, is_listed }, changed) {
  /** @type {Set<() => object>} */
  const readers = new Set();
  const heads = ["Bought on", "Shares", `Total cost, ${lot_currency}`];
  const list = h(
    "div",
    "lots",
    [...heads, ""].map((head) => h("span", { class: "fine", "aria-hidden": "true" }, head)),
  );

  /** @param {Partial<Api["HoldingRow"]["lots"][number]>} lot */
  function addLot(lot) {
    const inputs = [dayInput(lot.acquired), amountInput(lot.quantity, { required: true }), amountInput(lot.cost)];
    inputs.forEach((input, at) => (input.ariaLabel = heads[at]));
    inputs[2].placeholder = "Not known";
    const read = () => ({ acquired: typed(inputs[0]), quantity: typed(inputs[1]), cost: typed(inputs[2]) });
    const drop = () => {
      readers.delete(read);
      row.remove();
      more.focus();
    };
    const row = h("div", {}, inputs, button([icon("close"), h("span", "unseen", "Remove this lot")], drop, "quiet"));
    readers.add(read);
    list.append(row);
    return inputs[0];
  }

  lots.forEach(addLot);
  const [more, trouble] = [button("Add a lot", () => addLot({}).focus()), h("div")];
  const saveLots = (/** @type {object[]} */ all) => api.correct("lots", { ticker, account, lots: all });
  const remove = action(trouble, () => saveLots([]).then(() => changed()));
  const buttons = [h("button", "button primary", "Save the lots"), more, button("Remove the holding", remove, "quiet")];
  const renamed = h("input", { type: "text", required: true, placeholder: "Such as VWRL.L" });
  const naming = editForm(
    () => api.correct("tickers", { old: ticker, new: renamed.value }),
    changed,
    h("div", "inline", labelled("Yahoo Finance ticker", renamed), h("button", "button", "Save the ticker")),
  );
  const report = h("a", { href: to("report", ticker) }, has_report ? "Open its report" : "Get a report on it");
  return [
    editForm(() => saveLots([...readers].map((read) => read())), changed, list, h("div", "row", buttons), trouble),
    is_listed ? [fold("Change its ticker", naming), h("p", "fine", report)] : naming,
  ];
}

/** @param {Api["AccountRows"]} rows @param {Changed} changed */
export function cashEditor({ account, balances }, changed) {
  return (balances.length > 0 ? balances : [{ amount: "", currency: account.currency }]).map(({ amount, currency }) => {
    const input = amountInput(amount, { required: true, min: null });
    return editForm(
      () => api.correct("cash", { amount: input.value, account: account.name, currency }),
      changed,
      h("div", "inline", labelled(`Cash today, ${currency}`, input), h("button", "button primary", "Save the cash")),
    );
  });
}
