// Typesetting formulas. KaTeX is loaded when the first one is met.
import { unreachable } from "./api.js";
import { element } from "./dom.js";

// With `trust` off, no command can create a link, an image or an attribute. The limits stop runaway formulas.
const OPTIONS = { trust: false, strict: "ignore", maxSize: 20, maxExpand: 500, throwOnError: true };
let failures = 0;

/** Loads KaTeX, which defines a global. It uses `import()` because Trusted Types forbid setting a script's src. */
export function loadMaths() {
  // A browser remembers a failed import, so a new try needs a new URL.
  return import(`../katex/katex.min.js${failures ? `?try=${failures}` : ""}`).catch(() => {
    failures++;
    throw unreachable();
  });
}

const hasFormula = ({ spans }) => spans.some((span) => span.style === "formula");
export const isLatex = (block) => block.kind === "formula" && (["vlm", "native"].includes(block.reader) || hasFormula(block));
export const hasMaths = (block) => block.reader === "vlm" || isLatex(block) || [block, ...(block.table?.cells ?? [])].some(hasFormula);

/** Typesets a formula, or shows its LaTeX source if KaTeX cannot. */
export function formula(latex, displayMode) {
  try {
    const typeset = element("span");
    globalThis.katex.render(latex, typeset, { ...OPTIONS, displayMode });
    return typeset;
  } catch {
    return element("code", {}, latex);
  }
}

/** Typesets the inline maths in a text. Only text from the VLM has any that no span marks. */
export function withMaths(text, reader) {
  if (reader !== "vlm") return [text];
  return text.split(/\\\((.+?)\\\)/s).map((piece, index) => (index % 2 ? formula(piece, false) : piece));
}
