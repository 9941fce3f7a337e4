// What every shoppers' page needs: words, the token, calls to the API and the server's clock.
const $ = (id) => document.getElementById(id);
const page = JSON.parse($("page").textContent);
const SECOND = 1000, MINUTE = 60 * SECOND;
const between = (least, most) => least + Math.random() * (most - least);
const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

// A browser that blocks storage throws. The page then works until it is reloaded.
function recall(store, name) {
  try { return window[store].getItem("seckill." + name) || ""; } catch { return ""; }
}
function keep(store, name, value) {
  try { window[store].setItem("seckill." + name, value); } catch {}
}

// The token leaves the address at once, so that it is in no bookmark or shared link.
let token = recall("sessionStorage", "token");
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  setToken(/^[\w.-]+$/.test(given) ? given : "");
  return true;
}
function setToken(value) {
  keep("sessionStorage", "token", token = value);
}
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

const wish = recall("localStorage", "language") || navigator.languages.find((tag) => /^(en|zh)\b/.test(tag)) || "";
let language = wish.startsWith("zh") ? "zh-Hans" : "en";
const say = (id, blanks) => page.words[language][id].replace(/{{\.(\w+)}}/g, (_, name) => blanks[name]);

// Prices and dates follow the reader's region, where a bare $ may mean another dollar.
const locale = () => navigator.languages.find((tag) => tag.startsWith(language + "-")) || language;

// Text that is written again is read out again by a screen reader.
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// translate puts the page into the reader's language, now and whenever they change it.
function translate(draw) {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-say]")) write(element, say(element.dataset.say));
  const other = $("language").lang = language === "en" ? "zh-Hans" : "en";
  $("language").onclick = () => {
    keep("localStorage", "language", language = other);
    translate(draw);
  };
  draw();
}

function price(amount, currency) {
  const decimals = amount.split(".")[1]?.length ?? 0;
  try {
    return new Intl.NumberFormat(locale(), { style: "currency", currency, minimumFractionDigits: decimals }).format(amount);
  } catch {
    return amount + " " + currency;
  }
}

const date = (time) => new Date(time).toLocaleString(locale(),
  { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" });

// call never throws. No answer, or one that is not the API's, counts as a 503.
async function call(path, options) {
  try {
    const response = await fetch(page.api + "/api/v1" + path, { ...options, signal: AbortSignal.timeout?.(15 * SECOND) });
    const { ok, status, headers } = response;
    return { ok, status, wait: headers.get("Retry-After") * SECOND, body: await response.json() };
  } catch {
    return { status: 503, body: {} };
  }
}

// insist asks until the outcome is known. The jitter keeps a crowd from coming back in step.
async function insist(ask, retrying) {
  for (let spread = SECOND; ; spread = Math.min(2 * spread, 8 * SECOND)) {
    const answer = await ask();
    if (answer.status < 500 && answer.status !== 429) return answer;
    retrying?.();
    await sleep((answer.wait || SECOND / 2) + between(0, spread));
  }
}

// The server's time runs on from a reading by the monotonic clock, so the device's own may say anything.
let reading;
const now = () => performance.now() + reading.ahead;

// A reading is off by up to half its round trip, so a slow one is soon taken again. The
// monotonic clock stands still while a device sleeps, which shows as a gap to its calendar.
const gap = () => Date.now() - performance.now();
const readingHolds = () => reading && Math.abs(gap() - reading.gap) < SECOND && performance.now() - reading.at < 10 * MINUTE;

async function setClock() {
  const asked = performance.now(), answer = await call("/time");
  const at = performance.now(), trip = at - asked;
  if (answer.ok && !(readingHolds() && reading.trip < trip)) {
    reading = { at, trip, gap: gap(), ahead: answer.body.unix_ms + trip / 2 - at };
  }
  return answer.ok ? answer : { ...answer, status: 503 };
}

// phase is how a sale stands for anybody. Its times decide, so that it opens with no call.
function phase(offer) {
  if (offer.status === "ended" || now() >= Date.parse(offer.end_time)) return "ended";
  if (offer.status === "paused") return "paused";
  if (now() < Date.parse(offer.start_time)) return "not_started";
  if (offer.remaining > 0) return "open";
  return offer.may_return ? "may_return" : "sold_out";
}
