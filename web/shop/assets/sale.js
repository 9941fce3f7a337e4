// What the sale page does: sign in, grab, cancel, and look again now and then.
const promotion = "/promotions/" + page.id;

async function asShopper(path, method, body) {
  const answer = await call(path, { method, body, headers: { Authorization: "Bearer " + token } });
  if (answer.status === 401) {
    setToken("");
    order = refusal = undefined;
  }
  return answer;
}

async function readOffer() {
  const answer = await call(promotion);
  if (answer.ok) offer = answer.body;
  if (answer.status === 404) refusal = "gone";
  else if (answer.ok && refusal === "gone") refusal = undefined;
  return answer;
}

// An answer that was slow on its way must not undo a newer one.
function takeOrder({ ok, body }) {
  if (ok && token && !(order?.version > body.version)) order = body;
}

// act sees one click through to its outcome.
async function act(name, work) {
  pending = name;
  draw();
  await work((ask) => insist(ask, () => {
    pending = "retrying";
    draw();
  }));
  pending = undefined;
  draw();
  if (!document.activeElement.offsetParent) $("headline").focus(); // its button has gone
  plan();
}

async function grab(settle) {
  const body = offer.max_quantity > 1 ? JSON.stringify({ quantity: +$("quantity").value }) : undefined;
  const answer = await settle(async () => {
    const answer = await asShopper(promotion + "/grab", "POST", body);
    if (answer.body.code !== "not_started") return answer;
    // Either the start was moved, or the click was a moment early and still counts.
    await Promise.all([readOffer(), setClock()]);
    return Date.parse(offer.start_time) - now() > 2 * SECOND ? answer : { status: 429, wait: 50 };
  });
  takeOrder(answer);
  const { code, may_return } = answer.body;
  refusal = { not_eligible: code, not_found: "gone", not_enough_stock: "too_many", invalid: "too_many" }[code];
  if (code === "sold_out") Object.assign(offer, { remaining: 0, may_return });
  if (code === "paused" || code === "ended") offer.status = code;
  if (refusal === "too_many") await readOffer();
}

async function cancel(settle) {
  const path = "/orders/" + order.order_number;
  const answer = await settle(() => asShopper(path + "/cancel", "POST"));
  // It may have been paid, or have expired, first.
  takeOrder(answer.status === 409 ? await settle(() => asShopper(path)) : answer);
}

const loginURL = () => page.login.replaceAll("{return_to}", encodeURIComponent(location.href.split("#")[0]));

function expiry() {
  try {
    return JSON.parse(atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))).exp * SECOND;
  } catch {
    return NaN; // the server will say what is wrong with it
  }
}

// A token that would not last a minute into the sale is renewed five to ten minutes ahead, so
// that the crowd reaches the login spread out. If the new one is too short as well, the next
// try comes when half of the wait is over, and none follows a try in the last 20 seconds.
const renewAhead = between(5 * MINUTE, 10 * MINUTE);
function renew() {
  if (!ready || !token || !page.login || phase(offer) !== "not_started") return;
  const start = Date.parse(offer.start_time), last = +recall("sessionStorage", "renewed");
  const due = Math.max(start - renewAhead, (last + start) / 2);
  if (expiry() < start + MINUTE && now() >= due && start - last > 20 * SECOND) {
    keep("sessionStorage", "renewed", now());
    if (recall("sessionStorage", "renewed")) location.replace(loginURL()); // a page that forgets its tries would never stop
  }
}

// The least seconds between two looks, by state. The most is twice that. Other states are final.
const pauses = {
  queued: 0.1, overdue: 2, won: 8, open: 4, too_many: 4, may_return: 3, paused: 4,
  not_started: 15, signed_out: 15, not_eligible: 30, sold_out: 30, gone: 30,
};
let nextLook, misses = 0;

function plan() {
  clearTimeout(nextLook);
  const pause = pauses[state()] * SECOND + Math.min(misses, 10) * SECOND;
  if (pause) nextLook = setTimeout(look, between(pause, 2 * pause));
}

async function look() {
  if (!ready || pending || document.hidden) return;
  if (!readingHolds() || reading.trip > SECOND / 2 && phase(offer) === "not_started") await setClock();
  const polled = order; // a click may bring an order while the promotion is being read
  const answer = await (polled ? asShopper("/orders/" + polled.order_number + "?wait=10") : readOffer());
  if (polled) takeOrder(answer);
  // A node that is stopping answers a wait at once.
  misses = answer.ok && order?.status !== "queued" ? 0 : misses + 1;
  draw();
  plan();
}

async function start() {
  await Promise.all([insist(setClock), insist(readOffer)]);
  if (!offer) return draw();
  if (token && now() >= Date.parse(offer.start_time)) {
    order = (await insist(() => asShopper("/orders?promotion_id=" + page.id))).body.orders?.[0];
  }
  ready = true;
  draw();
  plan();
  renew();
  setInterval(renew, SECOND);
}

$("grab").onclick = () => {
  if (among(state(), "open too_many") && (offer.max_quantity < 2 || $("quantity").reportValidity())) act("grabbing", grab);
};
$("cancel").onclick = () => $("confirm").showModal();
$("really").onclick = () => act("cancelling", cancel);
$("login").onclick = () => location.assign(loginURL());
$("account").onclick = () => {
  if (!token) return location.assign(loginURL());
  setToken("");
  location.reload();
};
$("guest").onclick = async () => {
  const response = await fetch("/guest", { method: "POST" });
  if (response.ok) setToken((await response.json()).token);
  draw();
  $("grab").focus();
};
$("picture").onerror = $("picture").onload = draw;

// A tab that is hidden asks nothing. It catches up when it is shown, as after checkout.
document.addEventListener("visibilitychange", look);
translate(draw);
start();
