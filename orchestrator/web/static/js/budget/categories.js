// The categories with their limits, and the rules that sort transactions into them.

import { api } from "../api.js";
import { button, h } from "../dom.js";
import { afterChange, editForm } from "../files/changes.js";
import { words } from "../format.js";
import { amountInput, moneyIn } from "../ui/amounts.js";
import { labelled } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { card } from "../ui/layout.js";
import { listing } from "../ui/listing.js";
import { action, slot } from "../ui/states.js";
import { categoryOptions, ruleForm } from "./register.js";

export function categoriesView() {
  const view = slot();
  /** @type {Changed} */
  const changed = afterChange("budget", show);

  function show() {
    return view.show(api.budget, (budget) => h("div", "grid tops", limits(budget, changed), rules(budget, changed)));
  }

  void show();
  return view.element;
}

/** @param {string} name @param {(event: Event) => unknown} remove */
const removeButton = (name, remove) =>
  button([icon("close"), h("span", "unseen", `Remove ${name}`)], remove, "quiet small");

/** @param {Api["BudgetOverview"]} budget @param {Changed} changed */
function limits({ currency, categories, average }, changed) {
  const [trouble, money] = [h("div"), moneyIn([currency])];
  const usual = (/** @type {Api["CategoryRow"]} */ { name }) => average.categories[name] ?? 0;

  /** Saved with no redraw, so that Tab goes on to the next field.
   * @param {HTMLInputElement} input @param {string} name @param {() => object} change */
  function saving(input, name, change) {
    input.onchange = action(trouble, async () => {
      await api.correct("budget/categories", { name, ...change() });
      await changed({ isShown: true });
    });
    return input;
  }

  /** @param {Api["CategoryRow"]} row */
  function limit({ name, limit }) {
    const input = amountInput(limit, { placeholder: "None", "aria-label": `Limit on ${name}` });
    return saving(input, name, () => ({ limit: input.value || 0 }));
  }

  /** @param {Api["CategoryRow"]} row */
  function need({ name, need }) {
    const box = h("input", { type: "checkbox", checked: need, "aria-label": `${words(name)} is a need` });
    return saving(box, name, () => ({ need: box.checked }));
  }

  /** @param {Api["CategoryRow"]} row */
  function title({ name, is_own }) {
    const remove = action(trouble, () => api.removeCategory(name).then(() => changed()));
    return h("span", "row tight", words(name), is_own && removeButton(name, remove));
  }

  const named = h("input", { type: "text", required: true, maxlength: 30, placeholder: "Such as Pets" });
  const adding = h(
    "div",
    "inline",
    labelled("A category of your own", named),
    h("button", "button", "Add the category"),
  );
  const rows = categories
    .filter((row) => row.is_spending)
    .sort((a, b) => Number(b.is_own) - Number(a.is_own) || usual(b) - usual(a));
  return card(
    "Categories and limits",
    h("p", "fine", `For a month, in ${currency}. A need is what you would still pay with no income.`),
    editForm(() => api.correct("budget/categories", { name: named.value }), changed, adding),
    trouble,
    listing(
      "Categories",
      [
        { label: "Category", cell: title },
        { label: "Need", cell: need },
        { label: "Average", kind: "number", cell: (row) => money(usual(row) || null) },
        { label: "Limit", kind: "number", cell: limit },
      ],
      [{ rows }],
    ),
  );
}

/** @param {Api["BudgetOverview"]} budget @param {Changed} changed */
function rules(budget, changed) {
  const [trouble, rows] = [h("div"), Object.entries(budget.rules)];
  const remove = (/** @type {string} */ phrase) => action(trouble, () => api.removeRule(phrase).then(() => changed()));
  const listed = listing(
    "Rules",
    [
      { label: "Words", cell: ([phrase]) => phrase },
      { label: "Category", cell: ([, category]) => words(category) },
      { label: "Remove", kind: "number", cell: ([phrase]) => removeButton(`the rule for ${phrase}`, remove(phrase)) },
    ],
    [{ rows }],
  );
  return card(
    "Rules",
    h("p", "fine", "A rule matches whole words, now and in later imports. End a word with * to match its start."),
    ruleForm(categoryOptions(budget), changed),
    trouble,
    rows.length > 0 && listed,
  );
}
