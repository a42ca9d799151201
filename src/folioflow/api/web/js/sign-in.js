// Getting an API key that the server accepts.
import { authorization, json, key } from "./api.js";
import { byId, toast } from "./dom.js";
import { discardDrafts } from "./editing/drafts.js";

/** Asks for a key until the server accepts one. Resolves with the server's limits, or null if it has no jobs. */
export async function signIn() {
  await takeKeyFromLink("#/");
  addEventListener("hashchange", async ({ oldURL }) => (await takeKeyFromLink(oldURL)) && location.reload());
  for (;;) {
    try {
      if (key.get()) {
        const limits = await json("/limits").catch(withoutJobs);
        byId("sign-in").hidden = true;
        byId("sign-out").onclick = () => discardDrafts() && signOut("#/");
        byId("other-key").onclick = () => signOut(location.hash);
        addEventListener("key-refused", () => location.reload());
        return limits;
      }
    } catch (error) {
      if (error.status === 401) key.forget();
      byId("key-problem").textContent = error.status === 401 ? "The server does not know this key." : error.message;
    }
    key.set(await ask());
  }
}

/** `folioflow view` has no route for limits, so the library has to check the key. */
async function withoutJobs(error) {
  if (error.status !== 404) throw error;
  byId("starting").hidden = false;
  await json("/library").finally(() => (byId("starting").hidden = true));
  return null;
}

async function isRefused(given) {
  const statusOf = async (path) => (await fetch(path, { headers: { Authorization: authorization(given) } })).status;
  const status = await statusOf("./limits");
  return (status === 404 ? await statusOf("./library") : status) === 401;
}

/**
 * Stores the key from a `#key=` link, as printed by `folioflow up`. A URL fragment is never sent to the server.
 * A stale link does not replace the key in use, and leads to `fallback`. Resolves with whether the key was stored.
 */
async function takeKeyFromLink(fallback) {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B").replaceAll("&", "%26")).get("key");
  if (!given) return false;
  const isStale = key.get() && (await isRefused(given).catch(() => true));
  // Someone who was asked for a key still wants the address that they came for.
  history.replaceState(null, "", isStale || !byId("sign-in").hidden ? fallback : "#/");
  if (isStale) toast("The server did not accept the key in that link, so your own stays in use.");
  else key.set(given);
  return !isStale;
}

function ask() {
  byId("sign-in").hidden = false;
  byId("key").select();
  return new Promise((resolve) => {
    byId("sign-in").onsubmit = (event) => {
      event.preventDefault();
      resolve(byId("key").value.trim());
    };
  });
}

function signOut(address) {
  key.forget();
  history.replaceState(null, "", address);
  location.reload();
}
