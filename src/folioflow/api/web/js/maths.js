// Typesetting formulas. KaTeX is loaded when the first one is met.
import { element } from "./dom.js";

// With `trust` off, no command makes a link, an image or an attribute. The bounds stop a formula that explodes.
const OPTIONS = { trust: false, strict: "ignore", maxSize: 20, maxExpand: 500, throwOnError: true };

/** Trusted Types forbid giving a script element an address, but not this. KaTeX then defines a global. */
export const loadMaths = () => import("../katex/katex.min.js");

/** What KaTeX cannot typeset is shown as it was read. */
export function formula(latex, displayMode) {
  try {
    const typeset = element("span");
    globalThis.katex.render(latex, typeset, { ...OPTIONS, displayMode });
    return typeset;
  } catch {
    return element("code", {}, latex);
  }
}

/** Only the VLM marks maths within text. */
export function withMaths(text, reader) {
  if (reader !== "vlm") return [text];
  return text.split(/\\\((.+?)\\\)/s).map((piece, index) => (index % 2 ? formula(piece, false) : piece));
}
