// A month at a glance above its transactions, and the months side by side.

import { api } from "../api.js";
import { button, fill, h } from "../dom.js";
import { afterChange } from "../files/changes.js";
import { month as monthName, words } from "../format.js";
import { to } from "../routing.js";
import { fixed, moneyIn, percent, toned, withUnit } from "../ui/amounts.js";
import { BLUE, GREEN, chart } from "../ui/chart.js";
import { card, pairs } from "../ui/layout.js";
import { listing } from "../ui/listing.js";
import { callout, empty, loading } from "../ui/states.js";
import { register } from "./register.js";

const CHARTED = 24;
const TABLED = 6;
const ON_A_PHONE = 2;

/** @param {Api["Ledger"]} ledger @param {Visit} visit */
export function monthView({ accounts }, { query, signal }) {
  return loading(api.budget, (budget) => {
    if (budget.months.length === 0) return empty("No transactions yet", "Import a statement to see them here.");
    const latest = budget.months[budget.months.length - 1].month;
    const asked = (/** @type {string} */ name) => query.get(name) ?? "";
    const month = query.get("month");
    const search = {
      text: asked("text"),
      month: month === "" || budget.months.some((each) => each.month === month) ? asked("month") : latest,
      account: asked("account"),
      category: asked("category"),
      offset: 0,
    };
    const [totals, spending] = [h("section", "card stack totals"), h("section", "card stack spending")];

    /** @param {Partial<typeof search>} change */
    function look(change = {}) {
      if (signal.aborted) return; // the address is another page's by now
      if (Object.keys(change).length > 0) Object.assign(search, change, { offset: 0 });
      const { offset, ...kept } = search;
      history.replaceState(null, "", `${to("budget")}?${new URLSearchParams(kept)}`);
      const focused = document.activeElement?.id;
      const shown = budget.months.find((each) => each.month === search.month) ?? budget.average;
      fill(totals, totalsOf(budget, shown, look));
      fill(spending, spendingOf(budget, shown, search.category, look));
      if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
      return list.show();
    }

    const redraw = async () => {
      Object.assign(budget, await api.budget());
      await look();
    };
    const list = register(budget, accounts, search, look, afterChange("budget", redraw));
    void look();
    return h("div", "month", totals, spending, list.element);
  });
}

/** Which months the average is of. @param {Api["BudgetOverview"]} budget */
export function averagedOver({ averaged }) {
  const months = new Set(averaged?.map((day) => monthName(String(day).slice(0, 7))));
  return months.size > 0 ? `The average covers ${[...months].join(" to ")}.` : "";
}

/** @typedef {(change: { month?: string, category?: string }) => unknown} Look */

/** @param {Api["BudgetOverview"]} budget @param {Api["MonthRow"]} shown @param {Look} look */
function totalsOf(budget, { month, income, spending }, look) {
  const { currency, months, unconverted, balances } = budget;
  const [money, left] = [moneyIn([currency]), income - spending];
  const at = months.findIndex((each) => each.month === month);
  /** @param {string} sign @param {string} label @param {Api["MonthRow"] | undefined} other */
  const step = (sign, label, other) =>
    Object.assign(
      button(sign, () => look({ month: other?.month }), "round no-print"),
      { id: label.replace(" ", "-"), ariaLabel: label, disabled: !other },
    );
  const title = h("h2", "display", month ? monthName(month) : "An average month");
  const steps =
    month && h("div", "row", step("‹", "Earlier month", months[at - 1]), step("›", "Later month", months[at + 1]));
  const held = balances.map(({ account, amount, currency: code }) =>
    h("li", {}, h("span", "muted", `${account}: `), moneyIn([code])(amount), code !== currency && ` ${code}`),
  );
  return [
    h("div", "row spread", title, steps || h("span", "fine", averagedOver(budget))),
    pairs(
      [
        ["Spending", withUnit(money(spending), currency)],
        ["Income", money(income)],
        ["Left over", withUnit(toned(left, money(left)), left > 0 ? percent(left, income) : "")],
      ],
      "tiles",
    ),
    held.length > 0 && h("ul", "particulars", h("li", "muted", "Latest balances"), held),
    unconverted.length > 0 && callout("warn", `${unconverted.join(", ")} is left out, for want of an exchange rate.`),
  ];
}

/** @param {Api["BudgetOverview"]} budget @param {Api["MonthRow"]} shown @param {string} chosen @param {Look} look */
function spendingOf({ currency, categories }, shown, chosen, look) {
  const money = moneyIn([currency]);
  const rows = categories
    .map(({ name, limit }) => ({ name, limit, spent: shown.categories[name] ?? 0 }))
    .map((row) => ({ ...row, isOver: row.limit != null && row.spent > row.limit }))
    .filter(({ spent, limit }) => spent || limit)
    .sort((a, b) => Number(b.isOver) - Number(a.isOver) || b.spent - a.spent);
  const most = Math.max(...rows.map(({ spent, limit }) => Math.max(spent, limit ?? 0)));
  /** @param {string} name @param {string} kind @param {Child[]} content */
  const filter = (name, kind, ...content) => {
    const onclick = () => look({ category: name === chosen ? "" : name });
    return h("button", { id: `only-${name}`, class: kind, onclick, "aria-pressed": String(name === chosen) }, content);
  };
  const drawn = rows.map(({ name, limit, spent, isOver }) => {
    const bar = h("i", { class: isOver ? "bad" : "", "--part": Math.max(spent, 0) / most });
    const against = limit && `${money(Math.abs(limit - spent))} ${isOver ? "over" : "left of"} ${money(limit)}`;
    return filter(
      name,
      "share",
      h("span", {}, words(name)),
      h("b", "number", money(spent)),
      h("span", "track", bar, limit != null && h("b", { "--part": limit / most })),
      against ? h("span", isOver ? "fine down" : "fine", against) : "",
    );
  });
  const limits = h("a", { class: "button small quiet", href: to("budget", "categories") }, "Set limits");
  return [
    h("h2", {}, "By category"),
    h("div", "shares", drawn),
    h("div", "row spread chips no-print", filter("transfer", "button small", "Transfers left out"), limits),
  ];
}

/** Those with no transactions too, so that a gap in the statements shows. @param {Api["MonthRow"][]} months */
function lastMonths(months) {
  const [year, month] = months[months.length - 1].month.split("-").map(Number);
  const before = (/** @type {number} */ back) => new Date(Date.UTC(year, month - 1 - back)).toISOString().slice(0, 7);
  return Array.from({ length: CHARTED }, (_, at) => before(CHARTED - 1 - at)).filter((each) => each >= months[0].month);
}

export function trendsView() {
  return loading(api.budget, (budget) => {
    const { currency, months, average: mean } = budget;
    if (months.length === 0) return empty("No transactions yet", "Import a statement to see them here.");
    const [charted, tabled, whole] = [lastMonths(months), months.slice(-TABLED), fixed(0)];
    const x = charted.map((month) => monthName(month, "short"));
    /** @param {"income" | "spending"} key @param {string} color @returns {import("../ui/chart.js").Series} */
    const series = (key, color) => {
      const y = charted.map((month) => months.find((row) => row.month === month)?.[key] ?? null);
      return { name: words(key), key: color, type: "bar", x, y, marker: { color } };
    };
    /** @typedef {{ name: string, of: (row: Api["MonthRow"]) => number }} Trend */
    /** @type {Trend[]} */
    const rows = [...new Set([mean, ...tabled].flatMap((row) => Object.keys(row.categories)))].map((name) => ({
      name,
      of: (row) => row.categories[name] ?? 0,
    }));
    /** @type {import("../ui/listing.js").Column<Trend>[]} */
    const columns = [
      { label: "Category", kind: "name", cell: ({ name }) => words(name), by: ({ name }) => name },
      ...tabled.map((row, at) => ({
        label: monthName(row.month, "short"),
        kind: at < tabled.length - ON_A_PHONE ? "number wide-only" : "number",
        by: (/** @type {Trend} */ { of }) => of(row),
        cell: (/** @type {Trend} */ { name, of }) => {
          const href = `${to("budget")}?${new URLSearchParams({ month: row.month, category: name })}`;
          return of(row) ? h("a", { class: "figure", href }, whole(of(row))) : "–";
        },
      })),
      { label: "Average", kind: "number", cell: ({ of }) => whole(of(mean)), by: ({ of }) => of(mean) },
    ];
    const head = ["All spending", ...[...tabled, mean].map((row) => whole(row.spending))];
    const options = { x: { type: /** @type {const} */ ("category"), nticks: 7 }, y: { hoverformat: ",.0f" } };
    return [
      card(
        "Income and spending",
        h("p", "fine", `By month, in ${currency}. Transfers between your own accounts are left out.`),
        chart("Income and spending in each month", [series("income", GREEN), series("spending", BLUE)], options),
      ),
      card(
        "Spending by category",
        h("p", "fine", `In ${currency}. ${averagedOver(budget)}`),
        listing("Spending by month", columns, [{ head, rows }], { order: { label: "Average", falling: true } }),
      ),
    ];
  });
}
