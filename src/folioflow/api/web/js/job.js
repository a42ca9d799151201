// The open job: polling it until it ends, and showing its status.
import { showActions } from "./actions.js";
import { json } from "./api.js";
import { byId, pause, setText } from "./dom.js";
import { showFacts } from "./facts.js";
import { loadCollections } from "./library/collections.js";
import { showMembers } from "./members.js";
import { explain } from "./refusals.js";
import { openResult, showName } from "./result.js";
import { share, state } from "./words.js";

const FIRST_POLL = 200;
const LONGEST_POLL = 1000;

/** Shows a job, and returns its viewer. */
export function openJob(id, jobList, limits) {
  const viewer = openResult(`/jobs/${id}`, { href: "#/", ariaLabel: "All jobs" });
  follow(id, viewer, jobList, limits);
  return viewer;
}

async function follow(id, viewer, jobList, limits) {
  const { jobUrl: url, signal } = viewer;
  let shown;
  for (let wait = FIRST_POLL; !signal.aborted; wait = Math.min(LONGEST_POLL, 1.2 * wait)) {
    try {
      const job = await json(url, { signal });
      showHeader(job);
      showActions(job, jobList, limits);
      showMembers(job);
      if (!job.container_id) jobList.show(job);
      const stage = [job.status, job.completed_pages, job.failed_pages, Boolean(job.properties)].join();
      if (stage !== shown) {
        showFacts(job);
        viewer.show(job, (await json(`${url}/pages`, { signal })).pages);
        if (job.container_id) showContainer(await json(`/jobs/${job.container_id}`, { signal }));
      }
      shown = stage;
      if (job.completed_at !== null) return loadCollections();
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 404) return showGone(id, jobList);
      setText(byId("job-problem"), `${error.message} Trying again.`);
    }
    await pause(wait);
  }
}

function showHeader(job) {
  showName(job.filename);
  byId("job-state").dataset.status = job.status;
  setText(byId("job-state"), state(job, true));
  setText(byId("job-problem"), job.error ? explain(job.error, false) : "");
  const { done, total } = share(job);
  Object.assign(byId("progress"), { max: total || 1, value: done, hidden: job.completed_at !== null });
}

function showContainer({ filename, status_url }) {
  Object.assign(byId("container"), { textContent: `In ${filename}`, href: `#${status_url}`, hidden: false });
}

function showGone(id, jobList) {
  jobList.remove(id);
  delete byId("job-state").dataset.status;
  byId("job-state").textContent = "";
  for (const part of ["actions", "members"]) byId(part).hidden = true;
  byId("job-problem").textContent = "There is no such job. It was erased, or belongs to another key.";
}
