// The register: every transaction, found by its words, month, account or category, and sorted where it stands.

import { api } from "../api.js";
import { button, h } from "../dom.js";
import { accountMenu } from "../files/accounts.js";
import { editForm } from "../files/changes.js";
import { counted, day, month as monthName, tidy, words } from "../format.js";
import { amountInput, moneyColumn, moneyIn } from "../ui/amounts.js";
import { labelled, select } from "../ui/fields.js";
import { listing, pager, twoLines } from "../ui/listing.js";
import { action, afterPause, slot } from "../ui/states.js";

/** @typedef {{ text: string, month: string, account: string, category: string, offset: number }} Search */

const PAGE = 50;
const SPLIT = "=";

/** @param {Api["BudgetOverview"]} budget @returns {[string, string][]} */
export function categoryOptions({ categories }) {
  const names = (/** @type {boolean} */ spent) =>
    categories.filter((each) => each.is_spending === spent).map((each) => each.name);
  const inOrder = [...names(true).sort((a, b) => a.localeCompare(b)), ...names(false)];
  return inOrder.map((name) => [name, words(name)]);
}

/**
 * @param {Api["BudgetOverview"]} budget @param {Api["Account"][]} accounts
 * @param {Search} search It is changed in place, and `onSearch` is told.
 * @param {() => unknown} onSearch @param {Changed} changed
 */
export function register(budget, accounts, search, onSearch, changed) {
  const [results, trouble, options] = [slot(), h("div"), categoryOptions(budget)];
  const text = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the transactions" });
  /** @param {string} label @param {string} all @param {[string, string][]} offered */
  const menu = (label, all, offered) => Object.assign(select([["", all], ...offered]), { ariaLabel: label });
  const months = budget.months.map(({ month }) => /** @type {[string, string]} */ ([month, monthName(month)]));
  const controls = {
    text,
    month: menu("Month", "All months", months.reverse()),
    account: accountMenu(accounts),
    category: menu("Category", "All categories", options),
  };
  const named = /** @type {[keyof typeof controls, HTMLInputElement][]} */ (Object.entries(controls));
  for (const [name, control] of named) {
    const look = () => narrow({ [name]: control.value });
    control.oninput = control === text ? afterPause(look, 200) : look;
  }

  /** @param {Partial<Search>} change */
  function narrow(change) {
    Object.assign(search, change, { offset: 0 });
    onSearch();
  }

  /** @param {number} offset */
  async function turn(offset) {
    search.offset = offset;
    await show();
    element.scrollIntoView();
  }

  /** @returns {Promise<void>} */
  function show() {
    for (const [name, control] of named) if (control !== document.activeElement) control.value = search[name];
    return results.show(
      () =>
        Promise.all([
          api.transactions({ ...search, limit: PAGE }),
          search.text && search.month ? api.transactions({ ...search, month: "", offset: 0, limit: 1 }) : null,
        ]),
      ([page, inAnyMonth]) => {
        const focused = document.activeElement?.id;
        if (focused) queueMicrotask(() => document.getElementById(focused)?.focus({ preventScroll: true }));
        const others = inAnyMonth ? inAnyMonth.count - page.count : 0;
        const widen = () => narrow({ month: "" });
        const more =
          others > 0 && h("div", "row", button(`Show ${others.toLocaleString("en")} in other months`, widen, "small"));
        if (page.count === 0)
          return [h("p", "muted", `No transaction matches${search.month && ` in ${monthName(search.month)}`}.`), more];
        const sums = Object.entries(page.totals)
          .sort(([a], [b]) => Number(b === budget.currency) - Number(a === budget.currency))
          .flatMap(([code, { money_in, money_out }]) =>
            Object.entries({ in: money_in, out: money_out })
              .filter(([, sum]) => Number(sum) !== 0)
              .map(([way, sum]) => ` · ${moneyIn([code])(sum)}\u00a0${code}\u00a0${way}`),
          );
        const transfers = !search.category && !search.text && ", counting transfers";
        return [
          h("p", { class: "fine", role: "status" }, counted(page.count, "transaction"), sums, transfers),
          more,
          page.transactions.length > 0 && lines(page.transactions, options, changed, trouble),
          pager(search.offset, PAGE, page.count, turn),
        ];
      },
    );
  }

  const filters = h("div", "filters no-print", Object.values(controls));
  const element = h(
    "section",
    "card stack records register",
    h("h2", {}, "Transactions"),
    filters,
    trouble,
    results.element,
  );
  return { element, show };
}

/** @param {Api["Line"][]} rows @param {[string, string][]} options @param {Changed} changed @param {HTMLElement} trouble */
function lines(rows, options, changed, trouble) {
  const amounts = moneyColumn("Amount", rows);

  /** @param {Api["Line"]} row */
  function category({ id, description, categories, phrase }) {
    const names = Object.keys(categories);
    const split = /** @type {[string, string][]} */ (names.length > 1 ? [[SPLIT, names.map(words).join(" + ")]] : []);
    const menu = select([...split, ...options], names.length > 1 ? SPLIT : names[0]);
    Object.assign(menu, { id: `category-${id}`, ariaLabel: `Category of ${description}` });
    menu.classList.toggle("unsorted", names[0] === "other" && names.length === 1);
    menu.onchange = action(trouble, async () => {
      const rule = { phrase, category: menu.value };
      await api.sort(id, { [rule.category]: null });
      const always = action(trouble, () => api.correct("categories", rule).then(() => changed()));
      await changed({ offer: phrase && button(`Always for “${phrase}”`, always, "small") });
    });
    return menu;
  }

  /** @param {Api["Line"]} row */
  function amount(row) {
    const tone = Object.keys(row.categories).join() === "transfer" ? "muted" : Number(row.amount) > 0 ? "up" : "";
    return h("span", tone, amounts.cell(row));
  }

  const about = (/** @type {Api["Line"]} */ row) => h("span", "narrow-only", `${day(row.date)} · ${row.account}`);
  return listing(
    "Transactions",
    [
      { label: "Description", kind: "fills", cell: (row) => twoLines(row.description || "No description", about(row)) },
      { label: "Date", kind: "day muted wide-only", cell: (row) => day(row.date) },
      { label: "Account", kind: "day muted wide-only", cell: (row) => row.account },
      { label: "Category", kind: "category", cell: category },
      { ...amounts, cell: amount },
    ],
    [{ rows }],
    {
      open: (row) => [
        h("p", "fine", row.description),
        h("div", "grid", splitForm(row, options, changed), ruleForm(options, changed, row)),
      ],
    },
  );
}

/** The first part takes what the others leave. @param {Api["Line"]} row @param {[string, string][]} options @param {Changed} changed */
function splitForm({ id, amount, categories }, options, changed) {
  /** @type {[HTMLSelectElement, HTMLInputElement][]} */
  const parts = [];
  const list = h("div", "parts");
  const rest = () => parts.slice(1).reduce((left, [, input]) => left - Number(input.value), Math.abs(Number(amount)));
  const showRest = () => (parts[0][1].value = String(tidy(Number(rest().toFixed(8)))));

  /** @param {string} name @param {number | ""} size */
  function addPart(name, size) {
    const [menu, input] = [
      select(options, name),
      amountInput(size, { readonly: parts.length === 0, oninput: showRest }),
    ];
    [menu.ariaLabel, input.ariaLabel] = [`Category of part ${parts.length + 1}`, `Amount of part ${parts.length + 1}`];
    parts.push([menu, input]);
    list.append(menu, input);
    return menu;
  }

  function save() {
    const [[first], ...others] = parts;
    /** @type {Map<string, number>} */
    const sizes = new Map();
    for (const [menu, input] of others.filter(([, each]) => Number(each.value))) {
      sizes.set(menu.value, tidy((sizes.get(menu.value) ?? 0) + Number(input.value)));
    }
    const takesRest = Number(parts[0][1].value) !== 0;
    return api.sort(id, { ...Object.fromEntries(sizes), ...(takesRest ? { [first.value]: null } : {}) });
  }

  for (const [name, size] of Object.entries(categories)) addPart(name, Math.abs(Number(size)));
  if (parts.length === 1) addPart("other", "");
  const buttons = [
    h("button", "button", "Save the split"),
    button("Add a part", () => addPart("other", "").focus(), "quiet"),
  ];
  return editForm(save, changed, h("h3", {}, "Split it"), list, h("div", "row", buttons));
}

/** @param {[string, string][]} options @param {Changed} changed @param {Api["Line"]} [like] */
export function ruleForm(options, changed, like) {
  const phrase = h("input", { type: "text", required: true, value: like?.phrase, placeholder: "A merchant" });
  const category = select([["", "Choose"], ...options], Object.keys(like?.categories ?? {})[0] ?? "");
  category.required = true;
  const fields = [labelled("Words to match", phrase), labelled("Put it in", category)];
  const save = () => api.correct("categories", { phrase: phrase.value, category: category.value });
  const title = like && h("h3", {}, "Sort all like it");
  return editForm(save, changed, title, h("div", "inline", fields, h("button", "button", "Save the rule")));
}
