// One file before it is saved: what it leaves open, what it would change, and the ways to correct its reading.

import { api } from "../api.js";
import { button, fill, h } from "../dom.js";
import { counted, words } from "../format.js";
import { labelled, select } from "../ui/fields.js";
import { choices, fold, table } from "../ui/layout.js";
import { action, callout, slot } from "../ui/states.js";
import { ACCOUNT_TYPES, accountField } from "./accounts.js";
import { outcomeOf } from "./outcome.js";

/** @typedef {Upload["options"]} Options */
/** @typedef {{ imported?: Api["Imported"], rest?: "import" | "cancel" }} Outcome `rest` is for the files that wait. */

const RAW_ROWS = 4;

/**
 * @param {Kind} kind @param {Api["Ledger"]} ledger @param {Upload} upload
 * @param {{ at: number, count: number, hurry: boolean }} turn In a hurry, a file that asks and removes nothing is saved.
 */
export function review(kind, ledger, upload, { at, count, hurry }) {
  const [found, columns, trouble] = [slot(), h("div", "stack"), h("div")];
  /** @type {(outcome: Outcome) => void} */
  let finish;
  /** @type {Promise<Outcome>} */
  const outcome = new Promise((resolve) => (finish = resolve));
  const commit = (/** @type {Outcome["rest"]} */ rest) =>
    action(trouble, async () => finish({ imported: await api.importFile(kind, upload), rest }));
  const [save, saveAll] = [button("Import", commit(undefined), "primary"), button("Import all", commit("import"))];
  const options = optionsForm(kind, ledger.accounts, preview);
  const questions = questionList(upload, preview);
  const reading = fold("Columns, dates and numbers", columns, options.more);

  /** @param {Options} changed */
  function preview(changed) {
    upload.options = { ...upload.options, ...changed };
    options.show(upload.options);
    save.disabled = saveAll.disabled = true;
    return found.show(
      () => api.preview(kind, upload),
      (seen) => {
        const focused = document.activeElement?.getAttribute("aria-label");
        fill(
          columns,
          columnsOf(seen, ledger.roles, (key, role) =>
            preview({ columns: { ...upload.options.columns, [key]: role } }),
          ),
        );
        [...columns.querySelectorAll("select")].find((menu) => menu.ariaLabel === focused)?.focus();
        const isAsking = seen.questions.length > 0;
        questions.add(seen.questions);
        options.point(isAsking ? null : seen.option, seen.accounts);
        const hasUnused = seen.tables.some((each) => each.columns.some(({ role }) => role === "ignore"));
        reading.open ||= seen.refused ? !isAsking : hasUnused && !hurry && count === 1;
        save.disabled = saveAll.disabled = !!seen.refused;
        save.textContent = seen.added > 0 && count === 1 ? `Import ${counted(seen.added, "record")}` : "Import";
        if (hurry && !seen.refused && seen.changes.every((change) => change.action !== "removed")) save.click();
        hurry = false;
        return !isAsking && outcomeOf(seen);
      },
    );
  }

  void preview({});
  const isLast = at === count - 1;
  const buttons = [
    save,
    !isLast && saveAll,
    count > 1 && button("Skip", () => finish({})),
    button(at > 0 ? "Stop" : "Cancel", () => finish({ rest: "cancel" }), "quiet"),
  ];
  const title = h("h2", { tabindex: -1 }, `Check ${upload.name}`);
  const head = h("div", "row spread", title, count > 1 && h("span", "badge", `File ${at + 1} of ${count}`));
  const parts = [head, questions.element, options.account, found.element, reading, trouble];
  return { drawn: h("section", "card stack review", parts, h("div", "row decide", buttons)), outcome };
}

/** Questions stay once they are answered, so that an answer can be changed.
 * @param {Upload} upload @param {(changed: Options) => unknown} onAnswer */
function questionList(upload, onAnswer) {
  const [element, asked] = [h("div", "stack"), new Set()];

  /** @param {Api["Query"]} question */
  function draw({ option, key, text, choices: offered }) {
    /** @type {string | undefined} */
    let before;
    const answer = (/** @type {string} */ value) => {
      const { answers, columns } = upload.options;
      const others = Object.entries(columns ?? {}).filter(([name]) => name !== before);
      before = value;
      box.classList.replace("warn", "info");
      if (option === "answers") return onAnswer({ answers: { ...answers, [key]: value } });
      return onAnswer({ [option]: option === "columns" ? Object.fromEntries([...others, [value, key]]) : value });
    };
    const typed = h("input", { type: "text", "aria-label": text });
    typed.onchange = () => answer(typed.value.trim());
    const control = offered.length > 0 ? choices(text, offered, undefined, answer, "chips") : typed;
    const box = callout("warn", h("strong", { role: "alert" }, text), control);
    return box;
  }

  return {
    element,
    /** @param {Api["Query"][]} questions */
    add(questions) {
      for (const question of questions.filter(({ text }) => !asked.has(text))) element.append(draw(question));
      for (const { text } of questions) asked.add(text);
    },
  };
}

/**
 * The file's own rows, under a menu of what each column means.
 * @param {Api["Preview"]} found @param {Api["Role"][]} roles @param {(column: string, role: Api["Role"]) => unknown} onChange
 */
function columnsOf({ tables }, roles, onChange) {
  const offered = [...new Set([...roles, "ignore"])].map(
    (role) => /** @type {[string, string]} */ ([role, words(role)]),
  );
  return tables.map(({ columns, rows }) => {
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
}

/** @param {Kind} kind @param {Api["Account"][]} accounts @param {(changed: Options) => unknown} onChange */
function optionsForm(kind, accounts, onChange) {
  const menu = (/** @type {Record<string, string>} */ options) =>
    select([["", "As the file says"], ...Object.entries(options)]);
  const text = (/** @type {string} */ placeholder) => h("input", { type: "text", placeholder });
  const [{ input: name, names }, type, currency] = [accountField(accounts), menu(ACCOUNT_TYPES[kind]), text("")];
  /** @type {Record<string, [string, HTMLInputElement | HTMLSelectElement]>} */
  const controls = {
    account: ["Account", name],
    account_type: ["Type of account", type],
    currency: ["Currency", currency],
    dates: ["Order of dates", menu({ dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" })],
    decimal: ["Decimal mark", menu({ point: "Point: 1,234.50", comma: "Comma: 1.234,50" })],
    ...(kind === "portfolio"
      ? { as_of: ["Date of the positions", h("input", { type: "date" })] }
      : { spending: ["Spending is", menu({ negative: "Negative", positive: "Positive" })] }),
    encoding: ["Text encoding", text("Such as cp1250")],
  };
  const fields = Object.entries(controls).map(([option, [label, control]]) => {
    control.onchange = () => onChange({ [option]: control.value.trim() || undefined });
    return labelled(label, control);
  });
  const later = h(
    "p",
    { class: "fine", hidden: true },
    "This file has several accounts. Once it is imported, change the name or type of each under Files.",
  );
  return {
    account: [h("div", "fields", fields.slice(0, 3), names), later],
    more: h("div", "fields", fields.slice(3)),
    /** @param {Record<string, unknown>} options */
    show(options) {
      for (const [option, [, control]] of Object.entries(controls)) control.value = String(options[option] ?? "");
    },
    /** Draw the eye to the option that would settle a refusal.
     * @param {string | null | undefined} wanted @param {Api["Account"][]} into */
    point(wanted, into) {
      for (const [option, [, control]] of Object.entries(controls))
        control.ariaInvalid = option === wanted ? "true" : null;
      later.hidden = into.length < 2 || !!type.value;
      for (const field of fields.slice(0, 2)) field.hidden = !later.hidden;
      currency.placeholder = into.length === 1 ? into[0].currency : "Such as EUR";
      name.placeholder = into[0]?.name ?? "";
      if (!type.value) type.options[0].text = into[0] ? ACCOUNT_TYPES[kind][into[0].type] : "As the file says";
    },
  };
}
