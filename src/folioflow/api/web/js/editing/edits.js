// An edit: a block's `kind`, `level` and `marker`, with its `text` or its `table`, as a reviewer wants them.
import { isSameTable, plainTable, tableFromText, tableText } from "./grid.js";

export const LEVELLED = { heading: "Level", list_item: "Depth" };
const FIRST_LEVELS = { heading: 2, list_item: 1 };

export function editOf({ kind, level, marker, text, table }) {
  const content = table ? { table: plainTable(table) } : { text };
  return { kind, ...(kind in LEVELLED && { level: level ?? 1 }), ...(kind === "list_item" && { marker: marker ?? "" }), ...content };
}

export const textOf = (edit) => (edit.table ? tableText(edit.table) : edit.text);

/** Gives an edit another kind. `grid` is a table that it had, which comes back if the text is still the same. */
export function withKind(edit, kind, block, grid) {
  const text = textOf(edit);
  const table = kind === "table" && (grid && tableText(grid) === text ? grid : tableFromText(text));
  return editOf({ ...(kind === block.kind ? block : { level: FIRST_LEVELS[kind] }), kind, text, table });
}

/** Returns the fields to send, so that a block becomes what an edit says. With none, it is accepted as it is. */
export function changes(edit, block) {
  const stored = editOf({ ...block, table: null });
  const differs = ([name, value]) => (name === "table" ? !isSameTable(value, block.table) : value !== stored[name]);
  // The level of a heading says nothing of a list item's.
  if (edit.kind !== block.kind) delete stored.level;
  return Object.fromEntries(Object.entries(edit).filter(differs));
}

export const isChange = (edit, block) => Object.keys(changes(edit, block)).length > 0;
