// Accepting, editing and undoing the blocks of one library document.
import { json } from "../api.js";
import { byId, element, reporting, shortcut, toast } from "../dom.js";
import { choose, chosenBlock } from "../pointing.js";
import { draftAt, dropDraft, keepDraft, watchForm } from "./drafts.js";
import { changes, editOf, isChange } from "./edits.js";
import { Form } from "./form.js";

const SAVE_MILLISECONDS = 120_000;
const AS_JSON = { "Content-Type": "application/json" };
const KEYS = { a: "Accept", e: "Edit", u: "Undo" };

// An "item" is one drawing of a block: `{drawn, spread, block, address}`, with `form` and `closing` while it is edited.
export class Editor {
  #items = new Map();
  #busy = new Set();
  #cancelled;

  /** `onSaved(pageNumber, index, block, {isUndo})` is told of each change. `isUndo` is also set for someone else's change. */
  constructor(viewer, { url, onSaved }) {
    Object.assign(this, { viewer, url, onSaved });
    const { signal } = viewer;
    addEventListener("keydown", (event) => this.#press(event), { signal });
    addEventListener("draft-discarded", ({ detail }) => this.#close(this.#items.get(detail)), { signal });
    signal.addEventListener("abort", () => this.#items.forEach((item) => this.#close(item)));
  }

  /** Gives a block that has just been drawn its buttons, and its form if it has a draft. */
  attach(drawn, shown, spread) {
    const block = shown.stored ?? shown;
    const item = { drawn, spread, block, address: `${this.url}?page=${spread.number}&block=${block.index}` };
    this.#close(this.#items.get(item.address));
    this.#items.set(item.address, item);
    const actions = {
      a: !block.corrected && (() => this.#send(item, "Accepted.", "PUT")),
      e: () => this.#edit(item),
      u: block.corrected && (() => this.#send(item, "Undone.", "POST")),
    };
    for (const [key, action] of Object.entries(actions).filter(([, action]) => action)) {
      // The second click of a double click would land on the button that takes this one's place.
      const onclick = reporting(({ detail }) => detail < 2 && action());
      const properties = { className: "quiet", value: key, ariaKeyShortcuts: key, title: `${KEYS[key]} (${key})`, onclick };
      drawn.querySelector(".about").append(element("button", properties, KEYS[key]));
    }
    const draft = draftAt(item.address);
    // A save can succeed though its answer never arrives.
    if (draft && !isChange(draft.edit, block)) dropDraft(item.address);
    else if (draft) this.#open(item, draft);
  }

  #edit(item, draft = { version: item.block.version, edit: editOf(item.block) }) {
    if (this.#busy.has(item.address)) return;
    if (!item.form) this.#open(item, draft);
    item.form.focus();
  }

  #open(item, { version, edit }) {
    const { drawn, spread, block, address } = item;
    const keep = (changed) => keepDraft(address, { name: byId("job-name").textContent, page: spread.number, version, edit: changed });
    const cancelled = this.#cancelled?.address === address && this.#cancelled.draft;
    item.form = new Form(block, edit, {
      isStale: version !== block.version,
      at: cellLastSeen(item),
      onChange: (changed) => (isChange(changed, block) ? keep(changed) : dropDraft(address)),
      onSave: (changed) => this.#send(item, "Saved.", "PUT", changes(changed, block)),
      onCancel: () => this.#cancel(item),
      onRestore: cancelled && (() => this.#restore(item, cancelled)),
    });
    drawn.classList.add("editing");
    drawn.append(item.form.element);
    watchForm(item.form.element, address, (item.closing = new AbortController()).signal);
  }

  #close(item) {
    if (!item?.form) return;
    item.closing.abort();
    item.form.element.remove();
    item.form = null;
    item.drawn.classList.remove("editing");
  }

  #cancel(item) {
    const draft = draftAt(item.address);
    if (draft) {
      this.#cancelled = { address: item.address, draft };
      toast("Cancelled. Edit the block again to restore your changes.");
    }
    dropDraft(item.address);
    this.#close(item);
    choose(item.drawn);
  }

  #restore(item, draft) {
    this.#cancelled = null;
    this.#close(item);
    keepDraft(item.address, draft);
    this.#edit(item, draft);
  }

  /** Saves, or with POST undoes. The request is not stopped when the document is left. */
  async #send(item, done, method, fields) {
    const { spread, block, address } = item;
    if (this.#busy.has(address)) return;
    const isUndo = method === "POST";
    const path = `${this.url}/pages/${spread.number}/blocks/${block.index}${isUndo ? "/undo" : ""}`;
    this.#busy.add(address);
    try {
      const body = JSON.stringify({ version: block.version, ...fields });
      const saved = await json(path, { method, body, headers: AS_JSON, signal: AbortSignal.timeout(SAVE_MILLISECONDS) });
      dropDraft(address);
      toast(done);
      if (!this.viewer.signal.aborted) await this.#show(item, saved, isUndo);
    } catch (error) {
      if (error.status !== 409 || this.viewer.signal.aborted) throw error;
      await this.#showConflict(item, error);
    } finally {
      this.#busy.delete(address);
    }
  }

  async #show(item, saved, isUndo) {
    const { spread, block, address } = item;
    const isChosen = chosenBlock() === item.drawn || !chosenBlock();
    await this.viewer.data.replace(spread.number, block.index, saved);
    await spread.redraw(block.index);
    if (isChosen) choose(this.#items.get(address).drawn);
    // The later parts of a table are drawn under its header.
    const isLaterPart = (other) => other.block.table && other.block.continues && !other.form && other.address !== address;
    for (const later of block.table?.header_rows || saved.table?.header_rows ? [...this.#items.values()].filter(isLaterPart) : []) {
      await later.spread.redraw(later.block.index);
    }
    this.onSaved(spread.number, block.index, saved, { isUndo });
  }

  /** Loads the whole page again, since a run may have changed all of it. A draft then opens beside what its block says. */
  async #showConflict(item, refusal) {
    const { spread, block, address } = item;
    const isChosen = chosenBlock() === item.drawn;
    this.viewer.data.forget(spread.number);
    const current = (await this.viewer.data.get(spread.number)).blocks[block.index];
    // Then the refusal has another cause.
    if (current?.version === block.version) throw refusal;
    spread.expire();
    await spread.load();
    const fresh = current && this.#items.get(address);
    if (!fresh) toast(`The page has changed, and this block is gone.${draftAt(address) ? " Your draft is kept." : ""}`);
    else if (!fresh.form) toast("This block had already changed. This is what it says now.");
    if (fresh && isChosen) fresh.form ? fresh.form.focus() : choose(fresh.drawn);
    this.onSaved(spread.number, block.index, current ?? null, { isUndo: true });
  }

  #press(event) {
    const [key, drawn] = [shortcut(event), chosenBlock()];
    if (!(key in KEYS) || event.repeat) return;
    // Otherwise the letter would be typed into the form that it opens.
    event.preventDefault();
    if (!drawn || !this.viewer.chosenSpread()) return toast("Choose a block first: click it, or press j.");
    const [box, screen] = [drawn, byId("spreads")].map((each) => each.getBoundingClientRect());
    const isInSight = box.bottom > screen.top && box.top < screen.bottom;
    // Nothing is accepted or undone unseen, or under an open form.
    if (key !== "e" && (!isInSight || drawn.matches(".editing"))) return choose(drawn);
    drawn.querySelector(`.about [value=${key}]`)?.click();
  }
}

/** Returns the cell that was last clicked or found. A later part of a table is drawn with more rows than it has. */
function cellLastSeen({ drawn, block }) {
  const { rowsBelow, column } = drawn.querySelector("table")?.dataset ?? {};
  return rowsBelow ? { row: block.table.rows - 1 - rowsBelow, column: Number(column) } : { row: 0, column: 0 };
}
