// Running a tool from a form.

import { ApiError, api } from "../api.js";
import { h } from "../dom.js";
import { answerView } from "./answer.js";
import { fieldsOf, valuesOf } from "./fields.js";
import { fold } from "./layout.js";
import { loading, slot } from "./states.js";

const FIRST_FIELDS = 8;

/** @param {string} name */
export async function toolNamed(name) {
  const tool = (await api.tools()).find((each) => each.name === name);
  if (!tool) throw new ApiError(400, "There is no such tool. Choose one from the Tools page.");
  return tool;
}

/** A form that opens the fold around a field that is wrong, so that the browser can point at it.
 * @param {(event: SubmitEvent) => unknown} onsubmit @param {Child[]} content */
export function form(onsubmit, ...content) {
  const element = h("form", { class: "stack" }, content);
  element.onsubmit = (event) => {
    event.preventDefault();
    onsubmit(event);
  };
  element.addEventListener(
    "invalid",
    ({ target }) => /** @type {Element} */ (target).closest("details")?.setAttribute("open", ""),
    true,
  );
  return element;
}

/** @param {[string, import("./fields.js").Field][]} fields */
export function fieldGrid(fields) {
  return h(
    "div",
    "fields",
    fields.map(([, each]) => each.element),
  );
}

/** A tool's form, and under it its answer. @param {Api["Tool"]} tool */
export function toolForm(tool) {
  const fields = fieldsOf(tool.arguments);
  const result = slot();
  const [first, rest] = [fields.slice(0, FIRST_FIELDS), fields.slice(FIRST_FIELDS)];
  const run = async () => {
    await result.show(() => api.run(tool.name, valuesOf(fields)), answerView);
    result.element.scrollIntoView({ block: "nearest" });
  };
  if (fields.length === 0) {
    void run();
    return result.element;
  }
  const submit = h("div", "row", h("button", "button primary", "Work it out"));
  const questions = form(run, fieldGrid(first), rest.length > 0 && fold("More options", fieldGrid(rest)), submit);
  return [h("div", "card no-print", questions), result.element];
}

/** A tool's answer with no arguments. @param {string} name */
export function toolResult(name) {
  return loading(() => api.run(name), answerView);
}
