// What a file was understood to hold, and the controls that correct it.

import { h } from "../dom.js";
import { counted, day, words } from "../format.js";
import { labelled, select } from "../ui/fields.js";
import { bullets, fold, table } from "../ui/layout.js";
import { callout } from "../ui/states.js";

const RAW_ROWS = 4;
const SAMPLE_ROWS = 6;
const RECORD_FIELDS = [
  "date",
  "account",
  "kind",
  "ticker",
  "description",
  "quantity",
  "price",
  "cost",
  "amount",
  "currency",
  "acquired",
];
const NUMBERS = ["quantity", "price", "cost", "amount"];

/** @param {Api["Preview"]} found */
export function outcomeOf({ refused, option, added, duplicates, accounts, notes, sample, set_aside }) {
  if (refused) return callout("bad", h("p", {}, refused), option && h("p", {}, "You can settle this below."));
  const counts = [
    counted(added, "new record"),
    duplicates > 0 && `${duplicates} already known`,
    set_aside.length > 0 && `${counted(set_aside.length, "row")} set aside`,
  ];
  const into = accounts.map((account) => `${account.name} (${account.type}, ${account.currency})`).join(", ");
  const aside = set_aside.map(({ where, reason, text }) => [words(where), reason, text]);
  return [
    callout(
      added > 0 ? "good" : "info",
      h("strong", {}, counts.filter(Boolean).join(", ")),
      into && h("p", {}, `For ${into}.`),
    ),
    bullets(notes),
    sample.length > 0 && [h("h3", {}, "The first records, as understood"), records(sample.slice(0, SAMPLE_ROWS))],
    aside.length > 0 && fold("Rows set aside", table("Rows set aside", ["Where", "Why", "Text"], aside)),
  ];
}

/** @param {Record<string, unknown>[]} sample */
function records(sample) {
  const fields = RECORD_FIELDS.filter((name) => sample.some((record) => record[name]));
  const rows = sample.map((record) =>
    fields.map((name) =>
      record[name] && ["date", "acquired"].includes(name) ? day(String(record[name])) : String(record[name] ?? "–"),
    ),
  );
  return table("Records", fields.map(words), rows, (column) => NUMBERS.includes(fields[column]));
}

/**
 * The file's own rows, under a menu of what each column means.
 * @param {Api["Preview"]} found @param {Api["Role"][]} roles @param {(column: string, role: Api["Role"]) => unknown} onChange
 */
export function columnsOf({ tables }, roles, onChange) {
  const offered = [...new Set([...roles, "ignore"])].map(
    (role) => /** @type {[string, string]} */ ([role, words(role)]),
  );
  const drawn = tables.map(({ columns, rows }) => {
    const heads = columns.map(({ number, name, role }) => {
      const [menu, label] = [select(offered, role), name || `Column ${number}`];
      menu.ariaLabel = `Meaning of ${label}`;
      menu.classList.toggle("muted", role === "ignore");
      // A number is refused in a file with several tables, and a name is no use if two columns have it.
      const key = name && columns.filter((each) => each.name === name).length === 1 ? name : String(number);
      menu.onchange = () => onChange(key, /** @type {Api["Role"]} */ (menu.value));
      return [h("span", "block", label), menu];
    });
    const grid = table(
      "The file's columns",
      heads,
      rows.slice(0, RAW_ROWS).map((row) => columns.map((_, at) => row[at] || "–")),
    );
    grid.classList.add("raw");
    return grid;
  });
  return drawn.length > 0 && [h("h3", {}, "What each column means"), drawn];
}

/** @param {Kind} kind @param {(changed: Upload["options"]) => unknown} onChange */
export function optionsForm(kind, onChange) {
  const menu = (/** @type {Record<string, string>} */ options) =>
    select([["", "As the file says"], ...Object.entries(options)]);
  const text = (/** @type {string} */ placeholder) => h("input", { type: "text", placeholder });
  const invests = kind === "portfolio";
  /** @type {Record<string, [string, HTMLInputElement | HTMLSelectElement]>} */
  const controls = {
    account: ["Account", text("As the file says")],
    account_type: [
      "Type of account",
      menu(invests ? { taxable: "Taxable", ira: "IRA or 401(k)", roth: "Roth" } : { bank: "Bank", card: "Card" }),
    ],
    currency: ["Currency", text("Such as EUR")],
    dates: ["Order of dates", menu({ dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" })],
    decimal: ["Decimal mark", menu({ point: "Point: 1,234.50", comma: "Comma: 1.234,50" })],
    ...(invests
      ? { as_of: ["Date of the positions", h("input", { type: "date" })] }
      : { spending: ["Spending is", menu({ negative: "Negative", positive: "Positive" })] }),
    encoding: ["Text encoding", text("Such as cp1250")],
  };
  const fields = Object.entries(controls).map(([name, [label, control]]) => {
    control.onchange = () => onChange({ [name]: control.value.trim() || undefined });
    return labelled(label, control);
  });
  const element = fold("Account, dates and numbers", h("div", "fields", fields));
  return {
    element,
    /** Draw the eye to the option that would settle a refusal. @param {string | null | undefined} option */
    point(option) {
      for (const [name, [, control]] of Object.entries(controls)) control.ariaInvalid = name === option ? "true" : null;
      if (option && option in controls) element.open = true;
    },
  };
}
