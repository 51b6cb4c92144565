// The contact that the SEC wants: asked for once, and changed later in Settings.

import { api } from "../api.js";
import { button, fill, h } from "../dom.js";
import { to } from "../routing.js";
import { card } from "./layout.js";
import { action, callout, loading } from "./states.js";

const WHY =
  "The SEC asks its callers for a name and an e-mail address. Yours is sent to the SEC only. Filed statements come " +
  "without it. But the SEC's main site refuses callers who give none, and that has its archive and its list of " +
  "tickers, which is needed when Yahoo Finance is down or lacks the filer.";
const LONGEST = 200;

/** Nothing, unless the user has never answered. */
export async function contactPrompt() {
  if (!(await api.secContact()).ask) return undefined;
  const place = h("div", "no-print");
  const settings = h("a", { href: to("settings") }, "Settings");
  const answered = (/** @type {Api["SecContact"]} */ { contact }) =>
    fill(
      place,
      h("p", { class: "fine", role: "status" }, contact ? "Saved. " : "None is sent. ", settings, " changes it."),
    );
  return fill(place, card("A contact for the SEC", h("p", "fine", WHY), form("", "No thanks", answered)));
}

/** The card in Settings. */
export function contactSettings() {
  return card("Contact for the SEC", h("p", "muted", WHY), loading(api.secContact, editor));
}

/** @param {Api["SecContact"]} given */
function editor({ set_by, contact }) {
  if (set_by === "operator") return callout("info", "Whoever runs this server sets it, with ADVISOR_SEC_CONTACT.");
  const now = h("p", { class: "fine", role: "status" });
  const tell = (/** @type {string | null | undefined} */ sent) =>
    fill(now, sent ? `The SEC is sent: ${sent}` : "None is sent.");
  return [form(contact ?? "", "Send none", (kept) => tell(kept.contact)), tell(contact)];
}

/** @param {string} value @param {string} refusal @param {(kept: Api["SecContact"]) => unknown} onKept */
function form(value, refusal, onKept) {
  const label = "Your name and e-mail address";
  const typed = h("input", { type: "text", value, required: true, maxlength: LONGEST, placeholder: label });
  typed.ariaLabel = label;
  const trouble = h("div");
  const keeping = (/** @type {() => string} */ contact) =>
    action(trouble, async () => {
      const kept = await api.setSecContact(contact());
      typed.value = kept.contact ?? "";
      onKept(kept);
    });
  const [save, decline] = [keeping(() => typed.value), keeping(() => "")];
  const controls = [typed, h("button", "button primary", "Save"), button(refusal, decline)];
  return [h("form", { class: "row contact", onsubmit: save }, controls), trouble];
}
