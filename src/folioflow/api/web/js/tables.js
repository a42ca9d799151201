// A table. A long one is drawn a part at a time, since the browser would take many seconds to lay it all out.
import { element } from "./dom.js";
import { marked } from "./marks.js";

const FIRST_CELLS = 2000;
const MORE_CELLS = 5000;
// A date or an amount is no longer than this, and reads badly if it is wrapped.
const SHORT_LETTERS = 16;
// A spreadsheet takes text that starts with one of these signs for a formula, unless it is a signed number or a lone sign.
const FORMULA = /^(?![+-][\p{Sc}\d.,%\s]*$)[=+\-@]/u;

export function drawTable({ table: { rows, columns, header_rows, cells }, reader }) {
  const body = element("tbody");
  const count = element("span");
  const more = element("button", { onclick: () => drawRows(MORE_CELLS) }, "Show more");
  const rest = element("p", { className: "rest hint" }, count, more);
  let [row, next, skipped] = [0, 0, 0];

  // Editing starts in the cell that was last clicked or found.
  const note = (cell) => Object.assign(table.dataset, { rowsBelow: rows - 1 - cell.row, column: cell.column });

  function drawRows(cellCount) {
    for (const enough = next + cellCount; row < rows && next < enough; row++) {
      const line = body.appendChild(element("tr"));
      for (; cells[next]?.row === row; next++) {
        const cell = cells[next];
        const spans = { rowSpan: cell.row_span, colSpan: cell.column_span, dir: "auto" };
        const className = cell.text.length <= SHORT_LETTERS ? "short" : "";
        line.append(element(row < header_rows ? "th" : "td", { ...spans, className, onclick: () => note(cell) }, marked(cell, reader)));
      }
    }
    count.textContent = `${(row - skipped).toLocaleString()} of ${rows.toLocaleString()} rows. Copy and Download give them all.`;
    rest.hidden = row - skipped === rows;
    more.hidden = row === rows;
  }

  /** Skips ahead to the first row that holds a phrase, if that is not drawn yet. */
  function showMatch({ detail: pattern }) {
    const match = cells.find((cell) => cell.text.search(pattern) >= 0);
    if (match) note(match);
    if (!match || match.row < row) return;
    if (match.row > row) body.append(element("tr", {}, element("td", { colSpan: columns, className: "hint" }, "⋮")));
    [row, next, skipped] = [match.row, cells.findIndex((cell) => cell.row === match.row), skipped + match.row - row];
    drawRows(FIRST_CELLS);
  }

  drawRows(FIRST_CELLS);
  const table = element("table", {}, body);
  table.addEventListener("show-match", showMatch);
  return element("div", {}, element("div", { className: "wide" }, table), row < rows && rest);
}

/** Returns a table as tab-separated text. Every cell keeps its column, and none becomes a formula. */
export function forSpreadsheet({ rows, columns, cells }) {
  const grid = Array.from({ length: rows }, () => Array(columns).fill(""));
  for (const { row, column, text } of cells) {
    const safe = text.replace(/\s+/g, " ").trim().replace(FORMULA, "'$&");
    grid[row][column] = safe.startsWith('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
  }
  return grid.map((line) => line.join("\t")).join("\n");
}

/** Returns a table's later part with the header of its first part on top. */
export function underHeader(table, { header_rows, cells }) {
  const header = cells.filter((cell) => cell.row < header_rows);
  const clipped = header.map((cell) => ({ ...cell, row_span: Math.min(cell.row_span, header_rows - cell.row) }));
  const body = table.cells.map((cell) => ({ ...cell, row: cell.row + header_rows }));
  return { ...table, rows: header_rows + table.rows, header_rows, cells: [...clipped, ...body] };
}

/**
 * Joins the pieces in which a sheet's long table is stored. It changes the blocks that it is given.
 * Pieces that can be corrected stay apart, since each has its own version.
 */
export function withWholeTables(blocks) {
  const kept = [];
  for (const block of blocks) {
    const whole = kept.at(-1);
    if (block.reader === "native" && !block.version && block.continues && block.table && whole?.table) extend(whole, block);
    else kept.push(block);
  }
  return kept;
}

function extend(whole, { table, text, flags, anchor }) {
  for (const cell of table.cells) {
    cell.row += whole.table.rows;
    whole.table.cells.push(cell);
  }
  whole.table.rows += table.rows;
  whole.text += `\n${text}`;
  whole.anchors.push(anchor);
  whole.flags = [...new Set([...whole.flags, ...flags])];
  // A range such as Sheet1!A1:J10000 takes the end of the next.
  whole.anchor &&= whole.anchor.replace(/:[A-Z]+\d+$/, (end) => anchor?.match(/:[A-Z]+\d+$/)?.[0] ?? end);
}
