// A field for text that grows with what is typed.
import { element } from "../dom.js";

const LONG_LETTERS = 200;

export function textField(text, ariaLabel, onInput) {
  const area = element("textarea", { value: text, ariaLabel, dir: "auto", rows: 1, cols: 1 });
  const field = element("div", { className: "field" }, area);
  // The style sheet lays out a hidden copy of the text, which gives the size.
  field.dataset.text = text;
  // A long text opens at its start, like the image beside it.
  if (text.length > LONG_LETTERS) area.setSelectionRange(0, 0);
  area.oninput = () => onInput((field.dataset.text = area.value));
  return field;
}
