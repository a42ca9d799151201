// Starts the page, and shows what its address names.
import { readAddress } from "./address.js";
import { byId, toast } from "./dom.js";
import { startJobList } from "./job-list.js";
import { startIntake } from "./intake.js";
import { openJob } from "./job.js";
import { loadCollections } from "./library/collections.js";
import { openDocument } from "./library/document.js";
import { closeList, showList } from "./library/list.js";
import { showQueue } from "./library/queue.js";
import { startOptions } from "./options.js";
import { closeResult } from "./result.js";
import { signIn } from "./sign-in.js";

// `folioflow view` has no jobs, and so no limits.
const limits = await signIn();
byId("app").hidden = false;
byId("app").classList.toggle("no-jobs", !limits);
const jobList = limits && startJobList();
let [openUrl, viewer] = [];

function route() {
  // Signing in handles a link with a key.
  if (location.hash.startsWith("#key=")) return;
  // A question must not outlast the result that it is about.
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  byId("other-key").hidden = true;
  const address = readAddress();
  const jobId = limits && address.jobId;
  const url = jobId || address.docId ? address.path : null;
  const isList = !url && (address.isLibrary || !limits);
  if (!isList) closeList();
  if (url !== openUrl) {
    closeResult();
    viewer = url && (jobId ? openJob(jobId, jobList, limits) : openDocument(address));
    openUrl = url;
  }
  byId("app").classList.toggle("home", !url && !address.isLibrary);
  byId("welcome").hidden = Boolean(url) || isList;
  // A member's id starts with its job's.
  jobList?.mark(jobId?.split("-")[0]);
  // A job that was added or erased changes the counts.
  if (limits && !address.isLibrary) loadCollections();
  showQueue(address);
  if (isList) showList(address);
  viewer?.open(address.query);
}

if (limits) {
  startOptions(limits);
  startIntake(limits, (job, isFirst) => {
    jobList.show(job);
    if (isFirst && !openUrl) location.hash = `#${job.status_url}`;
    else if (isFirst) toast(`${job.filename} was added to the jobs.`);
  });
}
byId("show-keys").onclick = () => byId("keys").showModal();
addEventListener("hashchange", route);
route();
if (readAddress().docId) loadCollections();
