// Keeping what is shown of the library up to date. Any answer may be behind the output, so none is taken as final.
import { pause } from "../dom.js";

const [INDEXING_MILLISECONDS, POLL_MILLISECONDS] = [1000, 5000];

/** Waits until the library is worth asking again, which is sooner while it is being read, and never in a hidden tab. */
export async function pauseAfter({ indexing }, signal) {
  do await pause(indexing ? INDEXING_MILLISECONDS : POLL_MILLISECONDS);
  while (document.hidden && !signal?.aborted);
  signal?.throwIfAborted();
}
