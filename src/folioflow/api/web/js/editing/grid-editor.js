// A table's cells as fields, with tools for its grid. A long table is shown some rows at a time.
import { element } from "../dom.js";
import { textField } from "./field.js";
import { cellAt, COLUMNS, deleted, end, inserted, merged, ROWS, split, withText } from "./grid.js";

const CELLS_AT_ONCE = 800;
const FEWEST_ROWS = 3;
const STEPS_KEPT = 50;
const HELP = "Tab, Enter and the arrows move among the cells. F2 goes to the tools.";

const insert = (axis, indexOf) => (table, cell) => inserted(table, axis, indexOf(cell));
const remove = (axis) => [(table, cell) => deleted(table, axis, cell[axis.start]), (table) => table[axis.count] > 1];
const merge = (axis) => [(table, cell) => merged(table, cell, axis), (table, cell) => end(cell, axis) < table[axis.count]];
// Each tool has its label, its full name, what it does, and when it can be used.
const TOOLS = {
  Row: [
    ["+ Above", "Add a row above", insert(ROWS, (cell) => cell.row)],
    ["+ Below", "Add a row below", insert(ROWS, (cell) => end(cell, ROWS))],
    ["Delete", "Delete the row", ...remove(ROWS)],
  ],
  Column: [
    ["+ Left", "Add a column on the left", insert(COLUMNS, (cell) => cell.column)],
    ["+ Right", "Add a column on the right", insert(COLUMNS, (cell) => end(cell, COLUMNS))],
    ["Delete", "Delete the column", ...remove(COLUMNS)],
  ],
  Cell: [
    ["Merge →", "Merge with the cell on the right", ...merge(COLUMNS)],
    ["Merge ↓", "Merge with the cell below", ...merge(ROWS)],
    ["Split", "Split the merged cell", split, (_, cell) => cell.row_span * cell.column_span > 1],
  ],
};

export class GridEditor {
  #table;
  #onChange;
  #at;
  #top = 0;
  #earlier = [];
  #isTyping = false;
  #areas = new Map();
  #body = element("tbody");
  #tools = [];
  #header = numberField(0, (count) => this.#setHeader(count));
  #back = button("Step back", "Step back from the last change to the table", () => this.#stepBack());
  #row = numberField(1, (number) => this.#show(number - 1, this.#at.column));
  #count = element("span");
  #turns = [-1, 1].map((step) => button(step < 0 ? "Earlier rows" : "Later rows", null, () => this.#turn(step)));
  #pager = element("div", { className: "line" }, element("label", {}, "Row", this.#row, this.#count), this.#turns);

  /** `at` is the `{row, column}` to start in. */
  constructor(table, at, onChange) {
    [this.#table, this.#onChange] = [table, onChange];
    const groups = Object.entries(TOOLS).map(([name, tools]) => element("div", {}, element("span", {}, name), tools.map((tool) => this.#tool(...tool))));
    const tools = element("div", { className: "line tools" }, groups, element("label", {}, "Header rows", this.#header), this.#back);
    const grid = element("div", { className: "grid" }, element("table", {}, this.#body));
    this.element = element("div", { className: "grid-editor" }, tools, grid, this.#pager, element("p", { className: "hint keys" }, HELP));
    this.#moveTo(at.row, at.column);
    this.#draw();
  }

  focus(options) {
    this.#areas.get(keyOf(this.#cell)).focus(options);
  }

  get #cell() {
    return cellAt(this.#table, this.#at.row, this.#at.column);
  }

  get #rowsAtOnce() {
    return Math.max(FEWEST_ROWS, Math.floor(CELLS_AT_ONCE / this.#table.columns));
  }

  #tool(label, name, change, isPossible = () => true) {
    const made = button(label, name, () => {
      this.#change(change(this.#table, this.#cell));
      this.#show(this.#at.row, this.#at.column);
    });
    this.#tools.push([made, isPossible]);
    return made;
  }

  /** All that is typed in a cell at a stretch is one step. */
  #change(table, isTyping = false) {
    if (!(isTyping && this.#isTyping)) this.#earlier = [...this.#earlier.slice(1 - STEPS_KEPT), [this.#table, this.#at]];
    [this.#table, this.#isTyping, this.#back.disabled] = [table, isTyping, false];
    this.#onChange(table);
  }

  #stepBack() {
    const [table, { row, column }] = this.#earlier.pop();
    this.#onChange((this.#table = table));
    this.#show(row, column);
  }

  #setHeader(count) {
    this.#change({ ...this.#table, header_rows: within(count, this.#table.rows) });
    this.#shadeHeader();
  }

  #turn(step) {
    this.#show(this.#top + step * this.#rowsAtOnce, this.#at.column);
  }

  #moveTo(row, column) {
    this.#at = { row: within(row, this.#table.rows - 1), column: within(column, this.#table.columns - 1) };
    this.#top = this.#at.row - (this.#at.row % this.#rowsAtOnce);
  }

  #show(row, column) {
    this.#moveTo(row, column);
    this.#draw();
    this.focus();
  }

  #draw() {
    const { rows, cells } = this.#table;
    const [top, bottom] = [this.#top, Math.min(rows, this.#top + this.#rowsAtOnce)];
    const lines = Array.from({ length: bottom - top }, (_, row) => element("tr", {}, element("th", { scope: "row" }, top + row + 1)));
    this.#areas.clear();
    // A merged cell is cut to the rows that are shown.
    for (const cell of cells.filter((each) => each.row < bottom && end(each, ROWS) > top).sort((a, b) => a.column - b.column)) {
      const row = Math.max(top, cell.row);
      const spans = { rowSpan: Math.min(bottom, end(cell, ROWS)) - row, colSpan: cell.column_span };
      const field = this.#field(cell, row);
      lines[row - top].append(element("td", { ...spans, onclick: () => field.firstChild.focus() }, field));
    }
    this.#body.replaceChildren(...lines);
    this.#pager.hidden = bottom - top === rows;
    this.#count.textContent = `of ${rows.toLocaleString()}`;
    [this.#turns[0].disabled, this.#turns[1].disabled] = [top === 0, bottom === rows];
    this.#shadeHeader();
    this.#markCell();
  }

  #field(cell, row) {
    const label = `Row ${cell.row + 1}, column ${cell.column + 1}`;
    const field = textField(cell.text, label, (text) => this.#change(withText(this.#table, cell, text), true));
    field.firstChild.onfocus = () => {
      [this.#at, this.#isTyping] = [{ row, column: cell.column }, false];
      this.#markCell();
    };
    field.firstChild.onkeydown = (event) => this.#press(event, cell);
    this.#areas.set(keyOf(cell), field.firstChild);
    return field;
  }

  #shadeHeader() {
    const { header_rows } = this.#table;
    this.#header.value = header_rows;
    [...this.#body.rows].forEach((line, row) => line.classList.toggle("head", this.#top + row < header_rows));
  }

  #markCell() {
    const cell = this.#cell;
    this.#body.querySelector(".current")?.classList.remove("current");
    this.#areas.get(keyOf(cell)).closest("td").classList.add("current");
    for (const [tool, isPossible] of this.#tools) tool.disabled = !isPossible(this.#table, cell);
    this.#back.disabled = !this.#earlier.length;
    this.#row.value = this.#at.row + 1;
  }

  /** An arrow leaves a cell once the caret can go no further in it. */
  #press(event, cell) {
    const { key, target } = event;
    if (isComposing(event) || (event.shiftKey && key !== "Enter") || event.ctrlKey || event.metaKey || event.altKey) return;
    const [isAtStart, isAtEnd] = [target.selectionEnd === 0, target.selectionStart === target.value.length];
    const isOneLine = target.parentElement.offsetHeight < 2 * parseFloat(getComputedStyle(target).lineHeight);
    const [isAtLeft, isAtRight] = target.matches(":dir(rtl)") ? [isAtEnd, isAtStart] : [isAtStart, isAtEnd];
    const place = {
      Enter: [event.shiftKey ? cell.row - 1 : end(cell, ROWS), cell.column],
      ArrowDown: (isOneLine || isAtEnd) && [end(cell, ROWS), cell.column],
      ArrowUp: (isOneLine || isAtStart) && [cell.row - 1, cell.column],
      ArrowLeft: isAtLeft && [this.#at.row, cell.column - 1],
      ArrowRight: isAtRight && [this.#at.row, end(cell, COLUMNS)],
    }[key];
    if (place || key === "F2") event.preventDefault();
    if (key === "F2") this.#tools[0][0].focus();
    if (!place) return;
    const top = this.#top;
    this.#moveTo(...place);
    if (top !== this.#top) this.#draw();
    this.focus();
  }
}

/** Says whether a key belongs to an input method. Safari ends the composition before it sends the last key. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

const keyOf = ({ row, column }) => `${row} ${column}`;
const within = (number, highest) => Math.max(0, Math.min(Math.trunc(number), highest));
const button = (label, name, onclick) => element("button", { type: "button", ariaLabel: name, title: name ?? "", onclick }, label);

function numberField(min, onChange) {
  return element("input", { type: "number", min, inputMode: "numeric", onchange: ({ target }) => onChange(Number(target.value)) });
}
