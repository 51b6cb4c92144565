// A table of records: sorted by a click on a heading, and with a row that opens where it is.

import { button, fill, h } from "../dom.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: Row) => Child} cell
 * @property {(row: Row) => number | string | null | undefined} [by] What it is sorted by, if it can be.
 * @property {string} [kind] Classes: "number", and "wide-only" for one that a phone does without.
 */
/** @template Row @typedef {{ head?: Child[], rows: Row[] }} Group `head` has a cell for each column. */
/** @typedef {{ label: string, falling: boolean }} Order It is changed in place, so that it outlives the table. */

/**
 * @template Row
 * @param {string} label @param {Column<Row>[]} columns @param {Group<Row>[]} groups
 * @param {{ order?: Order, open?: (row: Row) => Child }} options `open` draws what is under an opened row.
 */
export function listing(label, columns, groups, { order, open } = {}) {
  const grid = h("table", { class: "listing", "aria-label": label });

  /** @param {Child[]} cells @param {string} scope */
  const line = (cells, scope) =>
    h(
      "tr",
      {},
      cells.map((cell, at) => h(at ? "td" : "th", { scope: !at && scope, class: columns[at].kind }, cell)),
    );

  /** @param {Row} row */
  function rowOf(row) {
    const [first, ...rest] = columns.map((column) => column.cell(row));
    if (!open) return line([first, ...rest], "row");
    const opener = h("button", { type: "button", class: "opener", "aria-expanded": "false" }, first);
    const drawn = line([opener, ...rest], "row");
    drawn.onclick = ({ target }) => {
      if (/** @type {Element} */ (target).closest("a, select")) return;
      const wasOpen = opener.ariaExpanded === "true";
      grid.querySelector(".opened")?.remove();
      grid.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
      if (wasOpen) return;
      opener.ariaExpanded = "true";
      const span = [...drawn.cells].filter((cell) => cell.offsetWidth > 0).length;
      drawn.after(h("tr", "opened", h("td", { colspan: span }, h("div", "stack", open(row)))));
    };
    return drawn;
  }

  /** @param {Column<Row>} column */
  function headOf({ label, by, kind }) {
    const sort = () => {
      if (!order) return;
      Object.assign(order, { label, falling: order.label === label ? !order.falling : !!kind?.includes("number") });
      draw();
      /** @type {HTMLElement} */ (grid.querySelector("[aria-sort] button")).focus();
    };
    const sorted = order?.label === label && (order.falling ? "descending" : "ascending");
    const name = order && by ? h("button", { type: "button", onclick: sort }, label) : label;
    return h("th", { scope: "col", class: kind, "aria-sort": sorted }, name);
  }

  function draw() {
    const by = columns.find((column) => column.label === order?.label)?.by;
    const bodies = groups.map(({ head, rows }) => {
      const inOrder = by ? [...rows].sort((a, b) => compare(by(a), by(b), !!order?.falling)) : rows;
      return h("tbody", head ? "group" : {}, head && line(head, "rowgroup"), inOrder.map(rowOf));
    });
    fill(grid, h("thead", {}, h("tr", {}, columns.map(headOf))), bodies);
  }

  draw();
  return grid;
}

/** The way to give the keyboard's place back to the row that is open now, once its table has been drawn again. */
export function keepPlace() {
  /** @param {Element | null} opener */
  const nameOf = (opener) =>
    [opener?.closest("tbody")?.querySelector("[scope=rowgroup]"), opener?.firstChild].map((e) => e?.textContent).join();
  const name = nameOf(document.querySelector(".opener[aria-expanded=true]"));
  return () => {
    const same = [...document.querySelectorAll(".opener")].find((each) => nameOf(each) === name);
    if (same instanceof HTMLElement && document.activeElement === document.body) same.focus({ preventScroll: true });
  };
}

/** What is not known goes last either way. @param {unknown} a @param {unknown} b @param {boolean} falling */
function compare(a, b, falling) {
  if (a == null || b == null) return Number(a == null) - Number(b == null);
  return (falling ? -1 : 1) * (typeof a === "number" ? a - Number(b) : String(a).localeCompare(String(b)));
}

/** A cell of two lines. @param {Child} main @param {Child} under */
export function twoLines(main, under) {
  return [h("span", "block", main), " ", h("span", "fine block", under)];
}

/**
 * Where in a long list a page is, and the way to its neighbours.
 * @param {number} offset @param {number} size @param {number} count @param {(offset: number) => unknown} turn
 */
export function pager(offset, size, count, turn) {
  const [newer, older] = [button("Newer", () => turn(offset - size)), button("Older", () => turn(offset + size))];
  [newer.disabled, older.disabled] = [offset === 0, offset + size >= count];
  const [first, last, all] = [offset + 1, Math.min(offset + size, count), count].map((n) => n.toLocaleString("en"));
  const where = h("span", "fine", `${first} to ${last} of ${all}`);
  return (count > size || offset > 0) && h("div", "row spread no-print", where, h("div", "row", newer, older));
}
