// A text with its links, emphasis and maths.
import { element } from "./dom.js";
import { formula, withMaths } from "./maths.js";

const TAGS = { bold: "strong", italic: "em", code: "code", struck: "del" };
// The server keeps no other links. A stored page is checked again here, since `javascript:` would run in this page.
const SAFE_LINK = /^(https?|ftp|mailto|tel):/i;
const STRIKE = "~~";

/** Returns the nodes for a block's or a cell's text. Only marks from a file's own markup, or in a reviewed block, are shown. */
export function marked({ text, spans }, reader) {
  if (!["native", "person"].includes(reader) || !spans.length) return withMaths(text, reader);
  // Spans count code points, and JavaScript's strings count UTF-16 units.
  const letters = [...text];
  for (const { start, end } of spans.filter((span) => span.style === "struck")) {
    letters.fill("", start, start + STRIKE.length).fill("", end - STRIKE.length, end);
  }
  const cuts = [...new Set([0, letters.length, ...spans.flatMap((span) => [span.start, span.end])])].sort((a, b) => a - b);
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  let [open, next] = [[], 0];
  return cuts.slice(1).flatMap((end, index) => {
    const start = cuts[index];
    while (sorted[next]?.start <= start) open.push(sorted[next++]);
    open = open.filter((span) => span.end > start);
    const piece = letters.slice(start, end).join("");
    const latex = open.some((span) => span.style === "formula") && piece.match(/^\\\((.+)\\\)$/s)?.[1];
    return open.reduce(wrap, [latex ? formula(latex, false) : piece]);
  });
}

function wrap(nodes, { style, target }) {
  if (style === "link" && SAFE_LINK.test(target)) {
    return [element("a", { href: target, title: target, target: "_blank", rel: "noopener noreferrer" }, nodes)];
  }
  return TAGS[style] ? [element(TAGS[style], {}, nodes)] : nodes;
}
