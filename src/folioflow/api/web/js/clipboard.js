// Copying text.
import { element, toast } from "./dom.js";

/** The text may be a promise: Safari lets a page copy only if it starts to within the click. */
export async function copy(text, what) {
  if (navigator.clipboard && globalThis.ClipboardItem) {
    const blob = Promise.resolve(text).then((ready) => new Blob([ready], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } else {
    copyBySelecting(await text);
  }
  toast(`${what} copied.`);
}

/** Over plain HTTP, only loopback has the clipboard's API. */
function copyBySelecting(value) {
  const focused = document.activeElement;
  const field = document.body.appendChild(element("textarea", { value, readOnly: true }));
  field.select();
  const isCopied = document.execCommand("copy");
  field.remove();
  focused.focus({ preventScroll: true });
  if (!isCopied) throw new Error("This browser does not let the page copy.");
}
