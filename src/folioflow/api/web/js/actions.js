// What can be done with a job: cancel, rerun, correct, copy, download, erase. A document is only copied or downloaded.
import { addressOf, collectionUrl, readAddress } from "./address.js";
import { json, request } from "./api.js";
import { copy } from "./clipboard.js";
import { ask, byId, element, reporting, toast } from "./dom.js";
import { confirmOptions, takeOptions } from "./options.js";
import { explain } from "./refusals.js";

const ENDINGS = { markdown: "md", json: "json", zip: "zip" };

export function showActions(job, jobList, limits) {
  const hasEnded = job.completed_at !== null;
  const isCompleted = job.status === "completed";
  // A member is cancelled and erased with its job.
  const isMember = Boolean(job.container_id);

  offer(byId("cancel"), !hasEnded && !isMember, () => request(job.status_url, { method: "DELETE" }));
  offer(byId("in-full"), isCompleted && job.read === "fast" && limits.vlm, () => rerun(job, "auto", takeOptions().pages));
  offer(byId("rerun"), hasEnded, async () => {
    if (!(await confirmOptions())) return;
    const { read, pages } = takeOptions();
    // An empty box says "All pages", but to the server no pages means the job's own.
    await rerun(job, read, pages || (job.pages && "1-"));
  });
  offer(byId("correct"), isCompleted, async () => {
    location.hash = addressOf(`${collectionUrl(job.collection)}/documents/${job.doc_id}`, readAddress().query);
  });
  showDownloads(job.filename, resultUrls(job));
  offer(byId("erase"), hasEnded && !isMember, async () => {
    byId("erase-name").textContent = job.filename;
    if (!(await ask("confirm-erase"))) return;
    await request(`${job.status_url}/data`, { method: "DELETE" });
    jobList.remove(job.job_id);
    location.hash = "#/";
    toast("The job was erased.");
  });
}

export function showDownloads(name, results) {
  offer(byId("copy"), results.markdown, () => copy(request(results.markdown).then((reply) => reply.text()), "Markdown"));
  byId("show-downloads").hidden = !Object.keys(results).length;
  for (const button of byId("downloads").children) {
    const { result } = button.dataset;
    offer(button, results[result], () => download(results[result], `${stem(name)}.${ENDINGS[result]}`));
  }
  byId("actions").hidden = false;
}

function resultUrls({ status, status_url, result_urls, completed_at, completed_pages }) {
  if (status === "completed") return { ...result_urls, zip: `${status_url}/result/zip` };
  const partial = completed_at !== null && completed_pages ? Object.entries(result_urls) : [];
  return Object.fromEntries(partial.map(([name, url]) => [name, `${url}?partial=true`]));
}

async function rerun(job, read, pages) {
  const query = new URLSearchParams({ read, ...(pages && { pages }) });
  const made = await json(`${job.status_url}/rerun?${query}`, { method: "POST" }).catch((error) => {
    throw error.status === 400 ? new Error(explain(error.detail, true)) : error;
  });
  location.hash = `#${made.status_url}`;
}

function offer(button, isOffered, action) {
  button.hidden = !isOffered;
  button.onclick = reporting(async () => {
    // Ignore a second click, which could create a second job. Disabling the button would make it lose focus.
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await action().finally(() => (button.ariaBusy = null));
  });
}

const stem = (name) => name.split("/").at(-1).replace(/\.\w{1,5}$/, "");

/** Downloads a result through `fetch`, because a plain link cannot send the API key. */
async function download(path, name) {
  byId("downloads").hidePopover();
  const href = URL.createObjectURL(await (await request(path)).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
