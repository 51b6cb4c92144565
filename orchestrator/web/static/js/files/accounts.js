// The types of account, and the controls that choose an account.

import { h, newId } from "../dom.js";
import { select } from "../ui/fields.js";

/** @type {Record<Kind, Record<string, string>>} */
export const ACCOUNT_TYPES = {
  portfolio: { taxable: "Taxable", ira: "IRA or 401(k)", roth: "Roth" },
  budget: { bank: "Bank", card: "Card" },
};

/** @param {string} type */
export function typeName(type) {
  return { ...ACCOUNT_TYPES.portfolio, ...ACCOUNT_TYPES.budget }[type] ?? type;
}

/** Its type, unless its name says so already. @param {Api["Account"]} account */
export function untoldType({ name, type }) {
  return !name.toLowerCase().includes(typeName(type).toLowerCase()) && typeName(type);
}

/** A field that offers the accounts, and takes a new name too. @param {Api["Account"][]} accounts */
export function accountField(accounts) {
  const names = h(
    "datalist",
    { id: newId() },
    accounts.map(({ name }) => h("option", { value: name })),
  );
  return { input: h("input", { type: "text", list: names.id, autocomplete: "off" }), names };
}

/** A menu that narrows a list to one account. @param {Api["Account"][]} accounts */
export function accountMenu(accounts) {
  const names = accounts.map(({ name }) => /** @type {[string, string]} */ ([name, name]));
  return Object.assign(select([["", "All accounts"], ...names]), { ariaLabel: "Account" });
}
