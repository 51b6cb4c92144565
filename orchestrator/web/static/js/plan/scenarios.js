// Scenarios: saving what the sliders say under a name, and the saved ones side by side.

import { api } from "../api.js";
import { button, h } from "../dom.js";
import { go, to } from "../routing.js";
import { factTable, gapsOf } from "../ui/answer.js";
import { labelled } from "../ui/fields.js";
import { Figures } from "../ui/figures.js";
import { card } from "../ui/layout.js";
import { action, empty } from "../ui/states.js";

/** @param {() => Record<string, unknown>} tried */
export function scenarioForm(tried) {
  const [name, trouble] = [h("input", { type: "text", required: true, maxlength: 60, autocomplete: "off" }), h("div")];
  const onsubmit = action(trouble, async () => {
    await api.run("save_scenario", { name: name.value, ...tried() });
    go(to("plan", "scenarios"));
  });
  const save = h("div", "row", h("button", "button", "Save scenario"));
  return h(
    "form",
    { class: "stack no-print", onsubmit },
    labelled("Keep this as a scenario, named", name),
    save,
    trouble,
  );
}

export async function scenariosView() {
  const { answer, shown } = await api.run("compare_scenarios");
  const { saved = [] } = /** @type {Partial<Api["tools.Comparison"]>} */ (answer);
  if (saved.length === 0) {
    const start = h("a", { class: "button primary", href: to("plan") }, "Try something");
    return empty("No scenarios yet", "Move a slider on your plan, and keep the result under a name.", start);
  }
  const trouble = h("div");
  const rows = saved.map(({ name, arguments: tried }) => {
    const remove = action(trouble, async () => {
      await api.run("remove_scenario", { name });
      go();
    });
    const href = `${to("plan")}?${new URLSearchParams({ tried: JSON.stringify(tried) })}`;
    return h("li", {}, h("a", { href }, name), button(["Remove", h("span", "unseen", ` ${name}`)], remove, "small"));
  });
  const compared = factTable(answer.tables[0], new Figures(answer.facts, shown));
  compared.classList.add("stacks");
  return [
    card("Side by side", compared),
    gapsOf(answer.gaps),
    card(
      "Your scenarios",
      h("p", "fine", "Each follows My finances as that changes."),
      h("ul", "entries", rows),
      trouble,
    ),
  ];
}
