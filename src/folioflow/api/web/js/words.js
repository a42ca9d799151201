// Formatting numbers, job states and flags for display.

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`);

/** Says how far a job is. One with members counts those instead of pages. */
export function share({ members, completed_pages, total_pages }) {
  if (!members.length) return { done: completed_pages, total: total_pages, noun: "page" };
  return { done: members.filter((member) => member.status === "completed").length, total: members.length, noun: "file" };
}

/** Says how a job stands. `isLong` spells out that it is completed, which a list shows by colour. */
export function state(job, isLong) {
  const { done, total, noun } = share(job);
  const part = `${done} of ${counted(total, noun)}`;
  // The pages of a member or of a large sheet are not known until it has been read.
  const soFar = (verb) => (total ? `, ${part} ${verb}` : "");
  const isSelection = job.pages && job.total_pages < job.page_count;
  const selection = isSelection && `${job.total_pages === 1 ? "Page" : "Pages"} ${job.pages} of ${job.page_count}`;
  const amount = done < total ? `${part} read` : !(isSelection && noun === "page") && counted(total, noun);
  const stage = {
    queued: "Waiting to start",
    running: `${job.retry_count ? "Retrying" : "Reading"}${soFar("done")}`,
    assembling: "Finishing",
    completed: [isLong && "Completed", amount].filter(Boolean).join(", "),
    failed: `Failed${soFar("read")}`,
    cancelled: `Cancelled${soFar("read")}`,
  }[job.status];
  return [stage, selection, job.read === "fast" && "fast"].filter(Boolean).join(" · ");
}

/** Says how a document of the library stands. */
export function documentState({ status, page_count }) {
  const name = { partial: "Partly read" }[status] ?? sentence(status);
  return page_count && status !== "refused" ? `${name}, ${counted(page_count, "page")}` : name;
}

export const outdated = (count) => `${counted(count, "correction")} no longer ${count === 1 ? "applies" : "apply"}`;
export const cause = (text) => sentence(text).replace(/(?<![.!?])$/, ".");

export function moment(seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

export const KINDS = [
  ...["title", "heading", "paragraph", "list_item", "table", "formula", "code", "figure", "chart", "seal"],
  ...["caption", "footnote", "header", "footer", "page_number"],
];
export const kindName = (kind) => ({ header: "Page header", footer: "Page footer" })[kind] ?? sentence(kind.replace("_", " "));
export const kindOf = ({ kind, level, marker }) => [kindName(kind), level && `level ${level}`, marker && `marked ${marker}`].filter(Boolean).join(", ");

export const READERS = { text_layer: "text layer", ocr: "OCR", vlm: "VLM" };

const NOTES = {
  recovered: "The layout model left this out, or took a table for text.",
  speaker_notes: "These are the speaker's notes, not text on the slide.",
  number_corrected: "A number was corrected from the PDF's own text.",
  vlm_retried: "The VLM's first reading failed a check. This is its second.",
  described: "This is the VLM's description of the picture, not text from the page.",
};
const INSTEAD = "This is the plain reading instead.";
const DOUBTS = {
  low_confidence: "OCR was unsure of this text, or skipped letters.",
  unreadable: "There is writing here that OCR cannot read. If it is in another script, FOLIOFLOW_OCR_LANGUAGES on the server must name its language.",
  formula_as_text: "A formula read as plain text. Fractions and indices may be lost.",
  table_uncertain: "This table failed a check. Values may stand in the wrong row or column.",
  order_uncertain: "This text may be out of order.",
  not_calculated: "A formula here has no saved result. Open the file in a spreadsheet program and save it again.",
  picture_not_read: "This picture cannot be opened, so any text in it is missing.",
  estimated: "These values were estimated from a chart.",
  vlm_cut_off: `The VLM's reading was cut off. ${INSTEAD}`,
  vlm_looped: `The VLM repeated itself. ${INSTEAD}`,
  vlm_empty: `The VLM read nothing here. ${INSTEAD}`,
  vlm_invented: `The VLM gave text that is not on the page. ${INSTEAD}`,
  vlm_dropped_text: `The VLM left text out. ${INSTEAD}`,
  vlm_malformed: `The VLM's table or formula was malformed. ${INSTEAD}`,
  vlm_unaligned: `The VLM's table did not fit the PDF's own text. ${INSTEAD}`,
  vlm_failed: `The request to the VLM failed. ${INSTEAD}`,
};

export const FLAGS = [...Object.keys(DOUBTS), ...Object.keys(NOTES)];
export const needsReview = (flag) => !(flag in NOTES);
export const reason = (flag) => NOTES[flag] ?? DOUBTS[flag] ?? sentence(flag.replaceAll("_", " "));
