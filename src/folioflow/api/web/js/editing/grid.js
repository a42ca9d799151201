// Changing a table's grid. Each function returns a new table whose cells, listed row by row, cover it exactly once.

export const ROWS = { start: "row", span: "row_span", count: "rows" };
export const COLUMNS = { start: "column", span: "column_span", count: "columns" };

export const end = (cell, axis) => cell[axis.start] + cell[axis.span];
const overlap = (a, b) => [ROWS, COLUMNS].every((axis) => a[axis.start] < end(b, axis) && b[axis.start] < end(a, axis));
const single = (row, column, text = "") => ({ row, column, text, row_span: 1, column_span: 1 });

export const cellAt = (table, row, column) => table.cells.find((cell) => overlap(cell, single(row, column)));

/** Returns a table without its marks, which the server carries over by itself. */
export function plainTable({ rows, columns, header_rows, cells }) {
  const plain = cells.map(({ row, column, text, row_span, column_span }) => ({ row, column, text, row_span, column_span }));
  return { rows, columns, header_rows, cells: plain };
}

export function isSameTable(a, b) {
  if (a.rows !== b?.rows || a.columns !== b.columns || a.header_rows !== b.header_rows) return false;
  // The order and the spans of the cells settle their places.
  const isSame = (cell, other) => cell.text === other?.text && cell.row_span === other.row_span && cell.column_span === other.column_span;
  return a.cells.every((cell, index) => isSame(cell, b.cells[index]));
}

export function tableFromText(text) {
  const lines = text.split("\n").map((line) => line.split("\t"));
  const cells = lines.flatMap((line, row) => line.map((words, column) => single(row, column, words)));
  const columns = lines.reduce((most, line) => Math.max(most, line.length), 1);
  return filled({ rows: lines.length, columns, header_rows: Math.min(1, lines.length - 1), cells });
}

export function tableText({ rows, cells }) {
  const lines = Array.from({ length: rows }, () => []);
  for (const { row, text } of cells) lines[row].push(text);
  return lines.map((line) => line.join("\t")).join("\n");
}

export function withText(table, { row, column }, text) {
  return { ...table, cells: table.cells.map((cell) => (cell.row === row && cell.column === column ? { ...cell, text } : cell)) };
}

/** Adds an empty row or column before the one at `index`. A merged cell that lies across it grows. */
export function inserted(table, axis, index) {
  const cells = table.cells.map((cell) => {
    if (cell[axis.start] >= index) return { ...cell, [axis.start]: cell[axis.start] + 1 };
    return end(cell, axis) > index ? { ...cell, [axis.span]: cell[axis.span] + 1 } : cell;
  });
  return resized({ ...table, cells }, axis, index, 1);
}

/** Deletes a row or column. A merged cell that reaches beyond it shrinks, and keeps its text. */
export function deleted(table, axis, index) {
  const cells = table.cells.map((cell) => {
    if (cell[axis.start] > index) return { ...cell, [axis.start]: cell[axis.start] - 1 };
    return end(cell, axis) > index ? { ...cell, [axis.span]: cell[axis.span] - 1 } : cell;
  });
  return resized({ ...table, cells: cells.filter((cell) => cell[axis.span]) }, axis, index, -1);
}

/** Merges a cell with the next along an axis, and with any more that it takes to make a rectangle. Their texts are joined. */
export function merged(table, cell, axis) {
  let area = { ...cell, [axis.span]: cell[axis.span] + 1 };
  let parts = [];
  for (let found; (found = table.cells.filter((other) => overlap(other, area))).length > parts.length; ) {
    parts = found;
    area = parts.reduce(around, area);
  }
  const text = parts.map((part) => part.text.trim()).filter(Boolean).join(" ");
  return filled({ ...table, cells: [...table.cells.filter((other) => !overlap(other, area)), { ...area, text }] });
}

/** Splits a merged cell. Its text stays in the first part. */
export function split(table, cell) {
  return filled({ ...table, cells: table.cells.map((other) => (other === cell ? single(cell.row, cell.column, cell.text) : other)) });
}

function around(a, b) {
  const [row, column] = [Math.min(a.row, b.row), Math.min(a.column, b.column)];
  const [bottom, right] = [ROWS, COLUMNS].map((axis) => Math.max(end(a, axis), end(b, axis)));
  return { ...single(row, column), row_span: bottom - row, column_span: right - column };
}

function resized(table, axis, index, change) {
  const isInHeader = axis === ROWS && index < table.header_rows;
  return filled({ ...table, [axis.count]: table[axis.count] + change, header_rows: table.header_rows + (isInHeader ? change : 0) });
}

/** Puts an empty cell in every gap, and the cells in order. */
function filled(table) {
  const { rows, columns } = table;
  const isCovered = new Uint8Array(rows * columns);
  for (const cell of table.cells) {
    for (let row = cell.row; row < end(cell, ROWS); row++) isCovered.fill(1, row * columns + cell.column, row * columns + end(cell, COLUMNS));
  }
  const cells = [...table.cells];
  isCovered.forEach((covered, at) => covered || cells.push(single(Math.floor(at / columns), at % columns)));
  return { ...table, cells: cells.sort((a, b) => a.row - b.row || a.column - b.column) };
}
