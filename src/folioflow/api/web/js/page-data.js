// A job's pages as data, each fetched once. Drawing and searching share them.
import { json } from "./api.js";
import { underHeader, withWholeTables } from "./tables.js";

const placed = (block, index) => ({ ...block, index, anchors: [block.anchor] });

export class PageData {
  #pages = new Map();

  constructor(jobUrl, signal) {
    Object.assign(this, { jobUrl, signal });
  }

  /** Resolves with a page. Each block has its `index` on the page. A failed request is not remembered. */
  get(number) {
    if (!this.#pages.has(number)) {
      this.#pages.set(number, this.#fetch(number));
      this.#pages.get(number).catch(() => this.forget(number));
    }
    return this.#pages.get(number);
  }

  forget(number) {
    this.#pages.delete(number);
  }

  async replace(number, index, block) {
    (await this.get(number)).blocks[index] = placed(block, index);
  }

  /** Like `get`, but a table that continues from earlier is put under its header. Its block as it was is then `stored`. */
  async withHeaders(number) {
    const page = await this.get(number);
    const complete = async (block) => {
      const head = block.continues && block.table?.header_rows === 0 && (await this.#tableStart(number, block.index));
      return head ? { ...block, table: underHeader(block.table, head), stored: block } : block;
    };
    return { ...page, blocks: await Promise.all(page.blocks.map(complete)) };
  }

  async #tableStart(number, before) {
    for (; number; number--, before = Infinity) {
      const starts = (block) => block.table && !block.continues && block.index < before;
      const start = (await this.get(number)).blocks.findLast(starts);
      if (start) return start.table;
    }
  }

  async #fetch(number) {
    const page = await json(`${this.jobUrl}/pages/${number}`, { signal: this.signal });
    return { ...page, blocks: withWholeTables(page.blocks.map(placed)) };
  }
}
