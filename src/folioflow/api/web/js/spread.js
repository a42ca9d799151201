// One page: its image with the regions, beside what was read. It loads nothing until it comes near the screen.
import { drawBlock, drawRegion } from "./blocks.js";
import { element, styled } from "./dom.js";
import { hasMaths, loadMaths } from "./maths.js";
import { link } from "./pointing.js";

const A4 = 0.707;

export class Spread {
  isNear = false;
  #stage;
  #loading;
  #drawn;
  #fullImage;

  constructor(number, data, images, signal, editor) {
    Object.assign(this, { number, data, images, signal, editor });
    this.image = element("img", { alt: `Page ${number}`, draggable: false });
    this.regions = element("div", { ariaHidden: "true" });
    this.sheet = styled(element("div", { className: "sheet" }, this.image, this.regions), { "--ratio": A4 });
    this.result = element("div", { className: "result" });
    const frame = element("div", { className: "frame" }, this.sheet);
    this.element = element("section", { className: "spread" }, element("h2", {}, `Page ${number}`), frame, this.result);
  }

  get blocks() {
    return [...this.result.querySelectorAll(".block")];
  }

  show(note, hasJobEnded) {
    this.note = note;
    // When the job ends, its pages are assembled and may change once more.
    const stage = `${note.status} ${hasJobEnded}`;
    if (stage === this.#stage) return;
    this.#stage = stage;
    this.#loading = null;
    this.data.forget(this.number);
    if (note.width) styled(this.sheet, { "--ratio": note.width / note.height });
    if (note.status === "pending") this.#say("hint", hasJobEnded ? "This page was not read." : "Not read yet…");
    if (this.isNear) this.load();
  }

  setNear(isNear) {
    this.isNear = isNear;
    if (!isNear) return this.dropImage();
    this.load();
    this.#loadImage().catch((error) => {
      if (!this.signal.aborted) this.sheet.append(element("p", { className: "problem" }, error.message));
    });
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
    const page = await this.data.withHeaders(this.number);
    // Without KaTeX a formula shows as its source.
    if (hasMaths(page.blocks[index])) await loadMaths().catch(() => {});
    const [region, block] = this.#drawPair(page.blocks[index], page);
    this.#drawn = null;
    this.regions.children[index]?.replaceWith(region);
    this.blocks[index]?.replaceWith(block);
  }

  /** Frees the full-size image. Hundreds of them would use too much memory. */
  dropImage() {
    if (!this.#fullImage) return;
    URL.revokeObjectURL(this.#fullImage);
    this.#fullImage = null;
    this.image.removeAttribute("src");
  }

  async #loadBlocks() {
    const stage = this.#stage;
    try {
      const page = await this.data.withHeaders(this.number);
      if (page.blocks.some(hasMaths)) await loadMaths();
      if (stage === this.#stage) this.#draw(page);
    } catch (error) {
      this.#loading = null;
      this.#say("problem", error.message);
      return error;
    }
  }

  #draw(page) {
    if (page.error) return this.#say("problem", `This page could not be read: ${page.error}`);
    if (!page.blocks.length) return this.#say("hint", "This page is blank.");
    if (JSON.stringify(page) === this.#drawn) return;
    this.#drawn = JSON.stringify(page);
    const pairs = page.blocks.map((block) => this.#drawPair(block, page));
    this.regions.replaceChildren(...pairs.map(([region]) => region));
    this.result.replaceChildren(...pairs.map(([, block]) => block));
  }

  #drawPair(read, page) {
    const [region, block] = [drawRegion(read), drawBlock(read, page)];
    link(region, block, read);
    this.editor?.attach(block, read, this);
    return [region, block];
  }

  #say(className, text) {
    this.#drawn = null;
    this.regions.replaceChildren();
    this.result.replaceChildren(element("p", { className }, text));
  }

  async #loadImage() {
    this.sheet.querySelector(".problem")?.remove();
    const isWanted = () => this.isNear && !this.#fullImage;
    for (const size of ["thumbnail", "full"]) {
      const url = await this.images.get(this.number, size, isWanted);
      if (!url) return;
      // Decoded first, so that the sharp image replaces the thumbnail without a flash.
      const decoded = element("img", { src: url });
      await decoded.decode();
      if (!isWanted()) return size === "full" && URL.revokeObjectURL(url);
      if (size === "full") this.#fullImage = url;
      this.image.src = url;
      styled(this.element, { "--picture": `url(${url})` });
      if (!this.note.width) styled(this.sheet, { "--ratio": decoded.naturalWidth / decoded.naturalHeight });
    }
  }
}
