// What a block says on the server, shown beside a draft that began from something else.
import { element } from "../dom.js";
import { drawTable } from "../tables.js";
import { counted, kindName } from "../words.js";
import { editOf, textOf } from "./edits.js";

const CELLS_LISTED = 10;

export function drawCurrent(block, edit) {
  const { level } = editOf(block);
  const title = element("p", { className: "hint" }, `Saved now: ${kindName(block.kind)}${level ? `, level ${level}` : ""}`);
  const parts = block.table ? [edit.table && otherCells(block.table, edit.table), drawTable(block)] : [withDifference(block.text, textOf(edit))];
  return element("div", { className: "current-text" }, title, parts);
}

/** Marks a text from its first to its last word that differs from another. */
function withDifference(text, other) {
  const [words, others] = [text, other].map((each) => each.split(/(?<=\s)|(?=\s)/));
  let [start, rest] = [0, 0];
  while (start < words.length && words[start] === others[start]) start++;
  while (rest < Math.min(words.length, others.length) - start && words.at(-1 - rest) === others.at(-1 - rest)) rest++;
  const part = (from, to) => words.slice(from, to).join("");
  const end = words.length - rest;
  return element("p", { dir: "auto", className: "words" }, part(0, start), element("mark", {}, part(start, end)), part(end));
}

/** Lists the cells that differ, since one cell is hard to find in a large table. */
function otherCells(table, draft) {
  if (table.rows !== draft.rows || table.columns !== draft.columns) {
    return element("p", {}, `It has ${counted(table.rows, "row")} and ${counted(table.columns, "column")}.`);
  }
  const place = ({ row, column }) => `Row ${row + 1}, column ${column + 1}`;
  const texts = new Map(draft.cells.map((cell) => [place(cell), cell.text]));
  const others = table.cells.filter((cell) => cell.text !== texts.get(place(cell)));
  const lines = others.slice(0, CELLS_LISTED).map((cell) => [`${place(cell)}: `, element("mark", { dir: "auto" }, cell.text || "(empty)")]);
  if (others.length > CELLS_LISTED) lines.push(`${counted(others.length - CELLS_LISTED, "more cell")} differ too.`);
  return element("ul", {}, lines.map((line) => element("li", {}, line)));
}
