"use strict";
const root = document.documentElement;
const remember = (name, value) => document.cookie = `seckill_${name}=${value}; path=/admin; max-age=31536000; samesite=lax`;

// The server spells times in the browser's zone. A zone that is new to it is tried once: it may not know it.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const told = () => document.cookie.split("; ").includes("seckill_zone=" + zone);
if (!told()) {
  remember("zone", zone);
  if (told() && root.dataset.zone !== zone && root.dataset.method === "GET" && document.querySelector("nav")) location.reload();
}

// What an action did is said once, and not again after a reload.
if (document.getElementById("done")) history.replaceState(null, "", location.pathname);

document.getElementById("language").onclick = (event) => {
  remember("language", event.target.lang);
  location.replace(location.pathname + location.search); // unlike a reload, this never sends a form again
};

// A form is sent once, however often its button is pressed.
let sending = false;
addEventListener("submit", (event) => {
  if (sending) event.preventDefault();
  sending = true;
  event.submitter?.setAttribute("aria-disabled", "true");
  setTimeout(allowSending, 5000); // the admin may have stopped the page from loading
});
function allowSending() {
  sending = false;
  for (const button of document.querySelectorAll("[aria-disabled]")) button.removeAttribute("aria-disabled");
}
addEventListener("pageshow", allowSending);

// The live view asks for its own page again, and swaps the parts that have changed.
async function refresh() {
  const response = await fetch(location.pathname, { signal: AbortSignal.timeout(10000) });
  if (response.redirected || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (!part.isEqualNode(next)) part.replaceWith(next);
  }
  if (document.activeElement.id !== focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function watch() {
  if (!document.hidden && !sending) document.getElementById("stale").hidden = await refresh().then(() => true, () => false);
  setTimeout(watch, 2000);
}
if (document.querySelector("[data-live]")) setTimeout(watch, 2000);
