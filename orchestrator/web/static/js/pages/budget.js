// Budget: where the money goes, from bank and card statements.

import { categoriesView } from "../budget/categories.js";
import { monthView, trendsView } from "../budget/months.js";
import { ledgerPage } from "../files/stored.js";
import { redrawOnChange } from "../ui/fresh.js";
import { toolResult } from "../ui/tool-form.js";

/** @param {Visit} visit */
export function budgetPage(visit) {
  if (["spending", "saving", "cushion"].includes(visit.parts[0])) redrawOnChange(visit.signal);
  return ledgerPage("budget", "Where your money goes, and where you could save.", visit, {
    transactions: ["Transactions", (ledger) => monthView(ledger, visit)],
    trends: ["Trends", trendsView],
    categories: ["Categories", categoriesView],
    spending: ["Analysis", () => toolResult("analyze_budget")],
    saving: ["Ways to save", () => toolResult("find_savings_opportunities")],
    cushion: ["Emergency fund", () => toolResult("calculate_emergency_fund")],
  });
}
