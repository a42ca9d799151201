// What a block says on the server, shown beside a draft that began from something else.
import { element } from "../dom.js";
import { drawTable } from "../tables.js";
import { counted, kindOf } from "../words.js";
import { textOf } from "./edits.js";

const CELLS_LISTED = 10;

export function drawCurrent(block, edit) {
  const title = element("p", { className: "hint" }, `Saved now: ${kindOf(block)}`);
  const parts = block.table ? [edit.table && otherCells(block.table, edit.table), drawTable(block)] : [withDifference(block.text, textOf(edit))];
  return element("div", { className: "current-text" }, title, parts);
}

/** Marks the words that the other text does not have beside either of the same neighbours. */
function withDifference(text, other) {
  const pairs = (words) => [...words, ""].map((word, index) => `${words[index - 1] ?? ""} ${word}`);
  const known = new Set(pairs(other.match(/\S+/g) ?? []));
  const isKnown = pairs(text.match(/\S+/g) ?? []).map((pair) => known.has(pair));
  const drawn = element("p", { dir: "auto", className: "words" });
  // The words are at the odd places.
  text.split(/(\S+)/).forEach((piece, at) => {
    drawn.append(at % 2 && !isKnown[(at - 1) / 2] && !isKnown[(at + 1) / 2] ? element("mark", {}, piece) : piece);
  });
  return drawn;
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
  if (others.length > CELLS_LISTED) lines.push(`And ${counted(others.length - CELLS_LISTED, "more cell")}.`);
  return element("ul", {}, lines.map((line) => element("li", {}, line)));
}
