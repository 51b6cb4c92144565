// Importing a file: drop it, see what was understood, correct that, and only then save it.

import { api } from "../api.js";
import { announce, button, fill, h } from "../dom.js";
import { counted, day, words } from "../format.js";
import { labelled, select } from "../ui/fields.js";
import { icon } from "../ui/icons.js";
import { bullets, fold, table } from "../ui/layout.js";
import { action, callout, failure, slot } from "../ui/states.js";

const WHAT = {
  portfolio: ["Drop a file from your broker", "Positions or trades, as CSV, Excel or OFX."],
  budget: ["Drop a statement from your bank or card", "Transactions, as CSV, Excel or OFX."],
};

/** @param {File} file @returns {Promise<string>} */
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(";base64,")[1] ?? "");
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose a file, and not a folder.`));
    reader.readAsDataURL(file);
  });
}

/** @param {Kind} kind @param {Api["Ledger"]} ledger @param {() => void} onImported */
export function importer(kind, ledger, onImported) {
  const [element, trouble] = [h("div", "stack"), h("div")];

  /** @param {File | undefined} file */
  async function take(file) {
    if (!file) return;
    try {
      if (file.size > ledger.max_bytes) {
        throw new Error(
          `${file.name} is larger than ${Math.floor(ledger.max_bytes / 2 ** 20)} MB. Export a shorter period.`,
        );
      }
      const upload = { name: file.name, content: await base64Of(file), options: {} };
      fill(element, review(kind, ledger, upload, onImported, start))
        .querySelector("h2")
        ?.focus();
    } catch (error) {
      fill(trouble, failure(error));
    }
  }

  function start() {
    fill(element, dropZone(kind, take), fill(trouble));
  }

  start();
  return element;
}

/** @param {Kind} kind @param {(file: File | undefined) => unknown} take */
function dropZone(kind, take) {
  const [title, formats] = WHAT[kind];
  const input = h("input", { type: "file", class: "unseen" });
  input.onchange = () => take(input.files?.[0]);
  const about = h("span", "muted", `${formats} Nothing is saved until you have checked it.`);
  const zone = h(
    "label",
    "drop",
    icon("upload"),
    h("b", {}, title),
    about,
    h("span", "button primary", "Choose a file"),
    input,
  );
  zone.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    take(event.dataTransfer?.files[0]);
  };
  return zone;
}

/** @param {Kind} kind @param {Api["Ledger"]} ledger @param {Upload} upload @param {() => void} onImported @param {() => void} cancel */
function review(kind, ledger, upload, onImported, cancel) {
  const [outcome, columns, trouble] = [slot(), h("div", "stack"), h("div")];
  const commit = action(trouble, async () => {
    announce(`Imported ${counted((await api.importFile(kind, upload)).added, "record")}.`);
    onImported();
  });
  const save = button("Import", commit, "primary");
  const options = optionsForm(kind, (changed) => preview(changed));

  /** @param {Upload["options"]} changed */
  function preview(changed) {
    upload.options = { ...upload.options, ...changed };
    save.disabled = true;
    return outcome.show(
      () => api.preview(kind, upload),
      (found) => {
        const focused = document.activeElement?.getAttribute("aria-label");
        fill(
          columns,
          columnsOf(found, ledger.roles, (key, role) =>
            preview({ columns: { ...upload.options.columns, [key]: role } }),
          ),
        );
        [...columns.querySelectorAll("select")].find((menu) => menu.ariaLabel === focused)?.focus();
        options.point(found.option);
        save.disabled = !!found.refused;
        save.textContent = found.added > 0 ? `Import ${counted(found.added, "record")}` : "Import";
        return outcomeOf(found);
      },
    );
  }

  void preview({});
  const title = h("h2", { tabindex: -1 }, `Check ${upload.name}`);
  return h(
    "section",
    "card stack review",
    title,
    outcome.element,
    columns,
    options.element,
    trouble,
    h("div", "row", save, button("Cancel", cancel)),
  );
}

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
function outcomeOf({ refused, option, added, duplicates, accounts, notes, sample, set_aside }) {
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
function columnsOf({ tables }, roles, onChange) {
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
function optionsForm(kind, onChange) {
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
