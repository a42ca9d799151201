// The form in which one block is edited.
import { element } from "../dom.js";
import { KINDS, kindName } from "../words.js";
import { drawCurrent } from "./conflict.js";
import { LEVELLED, withKind } from "./edits.js";
import { textField } from "./field.js";
import { GridEditor, isComposing } from "./grid-editor.js";

const [DEEPEST, MARKER_LETTERS] = [6, 20];
const LEFT_OUT = "Page headers, footers and numbers are left out of the Markdown and the chunks. Another kind brings this text back.";
const HINTS = { header: LEFT_OUT, footer: LEFT_OUT, page_number: LEFT_OUT, formula: "A formula that you change is taken as LaTeX." };
const STALE = "This block has changed since you began, so your draft is not saved. Compare the two before you save over it.";

export class Form {
  #edit;
  #grid;
  #field;
  #level = element("label");
  #marker = element("label");
  #body = element("div", { className: "draft" });
  #hint = element("p", { className: "hint" });
  #problem = element("p", { className: "problem", role: "alert" });
  #fields = element("fieldset");
  #save;

  /** With `isStale`, the edit began from another version of the block. `at` is the cell to start in. */
  constructor(block, edit, { isStale, at, onChange, onSave, onCancel, onRestore }) {
    Object.assign(this, { block, isStale, at, onChange, onSave, onCancel });
    this.#edit = edit;
    const kind = choice(KINDS.map((value) => [value, kindName(value)]), edit.kind, (value) => this.#setKind(value));
    const button = (label, onclick, more) => element("button", { type: "button", onclick, ...more }, label);
    this.#save = button(isStale ? "Save mine over it" : "Save", () => this.#submit(), { className: isStale ? "danger" : "primary" });
    this.#fields.append(
      element("div", { className: "line" }, element("label", {}, "Kind", kind), this.#level, this.#marker),
      element("div", { className: "sides" }, isStale && drawCurrent(block, edit), this.#body),
      this.#hint,
      this.#problem,
      element(
        "div",
        { className: "line buttons" },
        this.#save,
        button(isStale ? "Discard mine" : "Cancel", onCancel),
        onRestore && button("Restore what I cancelled", onRestore, { className: "quiet" }),
        !isStale && element("span", { className: "hint keys" }, "Ctrl+Enter saves, Esc cancels"),
      ),
    );
    const properties = { className: "editor", role: "group", ariaLabel: "Edit the block", tabIndex: -1 };
    this.element = element("div", properties, isStale && element("p", { className: "stale", role: "alert" }, STALE), this.#fields);
    this.element.onkeydown = (event) => this.#press(event);
    // A spreadsheet copies a picture with its cells, which the page would take for a file to upload.
    this.element.onpaste = (event) => event.stopPropagation();
    this.#draw();
  }

  focus() {
    this.#field.focus({ preventScroll: true });
    this.element.closest(".block").scrollIntoView({ block: "nearest" });
    document.activeElement.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #set(edit) {
    this.onChange((this.#edit = edit));
  }

  #setKind(kind) {
    this.#grid = this.#edit.table ?? this.#grid;
    this.#set(withKind(this.#edit, kind, this.block, this.#grid));
    this.#draw();
  }

  #draw() {
    const { kind, level, marker, text, table } = this.#edit;
    const levels = Array.from({ length: Math.max(DEEPEST, level ?? 0) }, (_, index) => [index + 1, index + 1]);
    this.#level.hidden = !level;
    this.#level.replaceChildren(LEVELLED[kind] ?? "", choice(levels, level, (value) => this.#set({ ...this.#edit, level: Number(value) })));
    const oninput = ({ target }) => this.#set({ ...this.#edit, marker: target.value });
    this.#marker.hidden = marker === undefined;
    this.#marker.replaceChildren("Number or bullet", element("input", { value: marker ?? "", maxLength: MARKER_LETTERS, dir: "auto", oninput }));
    this.#hint.textContent = HINTS[kind] ?? "";
    const grid = table && new GridEditor(table, this.at, (changed) => this.#set({ ...this.#edit, table: changed }));
    const body = grid ? grid.element : textField(text, "Text", (typed) => this.#set({ ...this.#edit, text: typed }));
    this.#field = grid || body.firstChild;
    this.#body.replaceChildren(body);
    if (this.isStale) body.before(element("p", { className: "hint" }, "Your draft"));
  }

  async #submit() {
    const focused = document.activeElement;
    // The focus stays in the form, or keys pressed meanwhile would be shortcuts. Leaving a number field also sets its value.
    this.element.focus({ preventScroll: true });
    const label = this.#save.textContent;
    [this.#fields.disabled, this.#save.textContent, this.#problem.textContent] = [true, "Saving…", ""];
    try {
      await this.onSave(this.#edit);
    } catch (error) {
      [this.#fields.disabled, this.#save.textContent] = [false, label];
      this.#problem.textContent = `Not saved. ${error.message} Your draft is kept.`;
      if (document.activeElement !== this.element) return;
      focused.focus({ preventScroll: true });
      this.#problem.scrollIntoView({ block: "nearest" });
    }
  }

  #press(event) {
    event.stopPropagation();
    if (isComposing(event) || event.repeat || this.#fields.disabled) return;
    if (event.key === "Escape") return this.onCancel();
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // Pressing the keys twice from habit must not replace what someone else saved.
    if (this.isStale) this.#save.focus();
    else this.#submit();
  }
}

function choice(options, chosen, onChange) {
  const drawn = options.map(([value, label]) => element("option", { value, selected: value === chosen }, label));
  return element("select", { onchange: ({ target }) => onChange(target.value) }, drawn);
}
