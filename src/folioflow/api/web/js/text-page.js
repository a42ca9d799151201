// One page of a file with no page image, as a column of text. The viewer uses it as it does a `Spread`.
import { drawTextBlock } from "./blocks.js";
import { element, pause } from "./dom.js";
import { hasMaths, loadMaths } from "./maths.js";
import { makeChoosable } from "./pointing.js";

// Such a page can be a whole book, so it is drawn in groups of blocks with a pause after each.
const GROUP_BLOCKS = 200;

export class TextPage {
  isNear = false;
  #loading;

  constructor(number, data, pictures, signal, editor) {
    Object.assign(this, { number, data, pictures, signal, editor });
    this.result = element("div", { className: "result" });
    this.element = element("section", { className: "spread" }, element("h2", {}, `Page ${number}`), this.result);
  }

  get blocks() {
    return [...this.result.querySelectorAll(".block")];
  }

  show(note) {
    this.note = note;
    if (note.status === "pending") this.#say("hint", "This page was not read.");
  }

  setNear(isNear) {
    this.isNear = isNear;
    if (isNear) this.load();
  }

  /** Loads the page's blocks, and resolves once they are shown. If that fails, it resolves with the error. */
  load() {
    if (this.note.status !== "pending") this.#loading ??= this.#loadBlocks();
    return this.#loading;
  }

  /** Draws the whole page again. */
  reload() {
    this.#loading = null;
    return this.load();
  }

  async redraw(index) {
    const block = (await this.data.withHeaders(this.number)).blocks[index];
    // Without KaTeX a formula shows as its source.
    if (hasMaths(block)) await loadMaths().catch(() => {});
    this.blocks[index]?.replaceWith(this.#draw(block));
  }

  async #loadBlocks() {
    try {
      const { blocks, error } = await this.data.withHeaders(this.number);
      if (error) return this.#say("problem", `This page could not be read: ${error}`);
      if (!blocks.length) return this.#say("hint", "This page is blank.");
      if (blocks.some(hasMaths)) await loadMaths();
      this.result.replaceChildren();
      for (let start = 0; start < blocks.length && !this.signal.aborted; start += GROUP_BLOCKS) {
        const group = blocks.slice(start, start + GROUP_BLOCKS).map((block) => this.#draw(block));
        this.result.append(element("div", { className: "group" }, group));
        await pause(0);
      }
    } catch (error) {
      this.#loading = null;
      this.#say("problem", error.message);
      return error;
    }
  }

  #draw(block) {
    const drawn = drawTextBlock(block, block.image && this.pictures.draw(block));
    makeChoosable(drawn, block);
    this.editor?.attach(drawn, block, this);
    return drawn;
  }

  #say(className, text) {
    this.result.replaceChildren(element("p", { className }, text));
  }
}
