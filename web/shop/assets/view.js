// What the sale page knows, and how it shows that. Only sale.js changes what is known.
let offer;       // the promotion, as the API last gave it
let order;       // the shopper's order
let ready;       // the clock, the promotion and the order have all been asked for
let pending;     // "grabbing", "cancelling" or "retrying", while a click has no outcome
let refusal;     // "not_eligible", "too_many" or "gone"
let ticker;
const printed = { start_time: $("starts").textContent, end_time: $("ends").textContent }; // until there is an offer

function state() {
  if (refusal === "gone") return refusal;
  if (!ready) return "loading";
  if (pending) return pending;
  if (order?.status === "created") return now() >= Date.parse(order.pay_by) ? "overdue" : "won";
  if (order) return order.status;
  const sale = phase(offer);
  if (sale !== "open" && sale !== "not_started") return sale;
  return token ? refusal || sale : "signed_out";
}

const among = (name, names) => names.split(" ").includes(name);

function show(id, shown) {
  $(id).hidden = !shown;
  return shown;
}

function draw() {
  const name = $("panel").dataset.state = state();
  $("panel").dataset.tone = among(name, "open queued won paid") ? "good"
    : among(name, "retrying may_return paused too_many overdue not_eligible failed") ? "warn" : "";
  let hint = name;
  if (name === "signed_out" && !page.login && !page.guests) hint = "no_login";
  if (name === "won" && !order.checkout_url) hint = "no_checkout";
  write($("headline"), say(name));
  write($("hint"), say(hint + "_hint"));
  write($("account"), say(token ? "sign_out" : "sign_in"));
  show("account", token || page.login);
  write($("starts"), date((offer ?? printed).start_time));
  write($("ends"), date((offer ?? printed).end_time));
  if (offer) drawOffer();
  drawOrder(name);
  drawButtons(name);
  drawClock(name);
}

// A copy of the page on a CDN may be old, so all that it says is written again.
function drawOffer() {
  const { current_price: current, original_price: original, currency, remaining, ps_count: count } = offer;
  write($("title"), document.title = offer.title || offer.goods_id);
  write($("price"), price(current, currency));
  if (show("original", +original > +current)) write($("original"), price(original, currency));
  // Rounded down, but for the error of binary fractions.
  const percent = Math.floor(100 - 100 * current / original + 1e-9);
  if (show("saving", percent > 0)) write($("saving"), say("saving", { Percent: percent }));
  if (show("description", offer.description)) write($("description"), offer.description);
  if (show("product", offer.product_url)) $("product").href = offer.product_url;
  const picture = $("picture");
  if (offer.image_url && picture.getAttribute("src") !== offer.image_url) picture.src = offer.image_url;
  const broken = picture.complete && !picture.naturalWidth;
  picture.parentNode.classList.toggle("pictured", show("picture", !!offer.image_url && !broken));
  write($("limit"), String($("quantity").max = offer.max_quantity));
  write($("left"), say("left", { Left: remaining.toLocaleString(language), Count: count.toLocaleString(language) }));
  $("meter").value = remaining / count;
}

function drawOrder(name) {
  if (show("order", order)) {
    write($("number"), order.order_number);
    write($("units"), String(order.quantity));
    write($("total"), price(order.total_amount, order.currency));
  }
  const payable = among(name, "queued won");
  if (show("pay", payable && order.checkout_url)) $("pay").href = order.checkout_url;
  if (!show("cancel", payable)) $("confirm").close?.();
}

function drawButtons(name) {
  const shopping = !order && !among(name, "loading gone ended");
  show("stock", shopping);
  show("login", name === "signed_out" && page.login || shopping && !token && page.login && among(name, "paused may_return"));
  show("guest", shopping && !token && page.guests && name !== "sold_out");
  const mayGrab = show("grab", shopping && token && !among(name, "sold_out not_eligible"));
  show("choice", mayGrab && offer.max_quantity > 1);
  // Not `disabled`, which would take the focus from someone who waits with a finger on the key.
  $("grab").setAttribute("aria-disabled", !among(name, "open too_many"));
  write($("grab"), say(pending ? "wait" : "grab"));
}

function drawClock(name) {
  let label, until;
  if (among(name, "queued won")) [label, until] = ["pay_within", order.pay_by];
  else if (ready && !order && !among(name, "gone ended sold_out")) {
    [label, until] = now() < Date.parse(offer.start_time) ? ["opens_in", offer.start_time] : ["ends_in", offer.end_time];
  }
  clearTimeout(ticker);
  if (!show("countdown", until)) return;
  const left = Math.max(0, Date.parse(until) - now()), seconds = Math.ceil(left / SECOND);
  write($("counting"), say(label));
  [seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60].forEach((value, i) => {
    const tile = $("clock").children[i];
    tile.hidden = seconds < [86400, 3600][i];
    write(tile.firstChild, String(Math.floor(value)).padStart(2, "0"));
  });
  // The next drawing falls on a whole second before the deadline, and the last on the deadline itself.
  ticker = setTimeout(draw, Math.ceil(left % SECOND) || SECOND);
}
