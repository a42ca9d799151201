// One block, as a region on the page and as typeset text beside it.
import { element, styled } from "./dom.js";
import { marked } from "./marks.js";
import { formula, isLatex } from "./maths.js";
import { drawTable } from "./tables.js";
import { kindName, needsReview, READERS, reason } from "./words.js";

const PICTURES = ["figure", "chart", "seal"];
const percent = (share) => `${100 * share}%`;
const isFlagged = (block) => block.flags.some(needsReview);

function classes(base, block) {
  return [base, block.kind, isFlagged(block) && "flagged", block.version && "editable", block.corrected && "corrected"].filter(Boolean).join(" ");
}

export function drawRegion(block) {
  const [x0, y0, x1, y1] = block.box;
  return styled(element("div", { className: classes("region", block), title: block.flags.map(reason).join("\n") }), {
    left: percent(x0),
    top: percent(y0),
    width: percent(x1 - x0),
    height: percent(y1 - y0),
    // Smaller regions go on top, so that one inside a larger region can still be hovered.
    "z-index": Math.round(1000 * (1 - (x1 - x0) * (y1 - y0))),
  });
}

export function drawBlock(block, page) {
  const isPicture = PICTURES.includes(block.kind);
  return element(
    "div",
    { className: classes("block", block), tabIndex: 0 },
    // Show a flagged block's crop above its text, so that the two are easy to compare. Another's shows while it is edited.
    (isPicture || isFlagged(block) || block.version) && crop(block, page),
    // Below a long table the reasons would be out of sight.
    ...(block.table ? [reasons(block), content(block, isPicture)] : [content(block, isPicture), reasons(block)]),
    about(block),
  );
}

/** Draws a block of a file with no page image. Its flags come first, because it may be a very long table. */
export function drawTextBlock(block, picture) {
  const isPicture = PICTURES.includes(block.kind);
  const missing = isPicture && !picture && element("p", { className: "hint" }, "[A picture that cannot be shown]");
  const parts = [reasons(block), picture || missing, content(block, isPicture), about(block)];
  return element("div", { className: classes("block", block), tabIndex: 0 }, ...parts);
}

function reasons({ flags }) {
  return flags.map((flag) => element("p", { className: needsReview(flag) ? "reason review" : "reason" }, reason(flag)));
}

function content(block, isPicture) {
  if (block.table) return drawTable(block);
  if (!block.text) return null;
  if (block.kind === "code") return element("pre", { className: "wide" }, block.text);
  const marker = block.marker && element("span", { className: "marker" }, block.marker);
  if (block.kind === "formula") {
    const body = isLatex(block) ? formula(block.text, true) : block.text;
    return element("div", { className: "equation" }, element("div", { className: "wide" }, body), marker);
  }
  const text = marked(block, block.reader);
  if (block.kind === "list_item") {
    const item = element("p", { className: "item", dir: "auto" }, marker, element("span", {}, text));
    return styled(item, { "--depth": (block.level ?? 1) - 1 });
  }
  // The web page itself uses h1 and h2.
  const tag = ["title", "heading"].includes(block.kind) ? `h${Math.min(6, 2 + (block.level ?? 1))}` : "p";
  return element(tag, { dir: "auto", className: isPicture ? "hint" : "" }, text);
}

function crop(block, page) {
  const [x0, y0, x1, y1] = block.box.map((side, index) => side + (index < 2 ? -0.004 : 0.004));
  const [width, height] = [x1 - x0, y1 - y0];
  const label = `The ${block.kind.replace("_", " ")} as it is on the page`;
  return styled(element("div", { className: "crop", role: "img", ariaLabel: label }), {
    width: percent(1.4 * width),
    "aspect-ratio": (width * page.width) / (height * page.height),
    "background-size": `${percent(1 / width)} ${percent(1 / height)}`,
    "background-position": `${percent(x0 / (1 - width || 1))} ${percent(y0 / (1 - height || 1))}`,
  });
}

function about(block) {
  const reader = READERS[block.reader] && `${READERS[block.reader]}, ${Math.round(100 * block.confidence)}%`;
  const by = block.reader === "person" ? "reviewed by a person" : reader;
  const facts = [kindName(block.kind), block.continues && "continued", by, block.anchor];
  const copy = element("button", { className: "quiet copy", tabIndex: -1, disabled: !block.text }, "Copy");
  return element("div", { className: "about" }, element("span", {}, facts.filter(Boolean).join(" · ")), copy);
}
