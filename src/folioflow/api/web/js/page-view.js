// What every page in the viewer does: loading its blocks, and saying why there are none.
import { element } from "./dom.js";
import { hasMaths, loadMaths } from "./maths.js";

/** A subclass has `draw(page)`, which shows all of a page's blocks, and `drawAgain(index, page)`, which replaces one. */
export class PageView {
  isNear = false;
  #loading;
  #generation = 0;

  constructor(number, data, signal, editor) {
    Object.assign(this, { number, data, signal, editor });
    this.result = element("div", { className: "result" });
    this.element = element("section", { className: "spread" }, element("h2", {}, `Page ${number}`), this.result);
  }

  get blocks() {
    return [...this.result.querySelectorAll(".block")];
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

  /** Makes the next `load` draw the whole page again. A load that is under way then draws nothing. */
  expire() {
    this.#loading = null;
    this.#generation++;
  }

  async redraw(index) {
    const page = await this.data.withHeaders(this.number);
    // Without KaTeX a formula shows as its source.
    if (hasMaths(page.blocks[index])) await loadMaths().catch(() => {});
    this.drawAgain(index, page);
  }

  say(className, text) {
    this.result.replaceChildren(element("p", { className }, text));
  }

  async #loadBlocks() {
    const generation = this.#generation;
    try {
      const page = await this.data.withHeaders(this.number);
      if (page.blocks.some(hasMaths)) await loadMaths();
      if (generation !== this.#generation) return;
      if (page.error) this.say("problem", `This page could not be read: ${page.error}`);
      else if (!page.blocks.length) this.say("hint", "This page is blank.");
      else await this.draw(page);
    } catch (error) {
      this.#loading = null;
      this.say("problem", error.message);
      return error;
    }
  }
}
