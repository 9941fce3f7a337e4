// The list of sales asks once how they stand.
let offers = [];

function draw() {
  document.title = say("brand");
  for (const offer of offers) {
    const card = $("sale-" + offer.id), state = phase(offer);
    if (!card) continue;
    write(card.querySelector("b"), price(offer.current_price, offer.currency));
    if (offer.original_price) write(card.querySelector("s"), price(offer.original_price, offer.currency));
    write(card.querySelector(".soft"), state === "not_started" ? say("list.opens_at", { Time: date(offer.start_time) }) : say(state));
  }
}

translate(draw);
if (page.listing) {
  Promise.all([insist(() => call(page.listing)), insist(setClock)]).then(([answer]) => {
    offers = answer.body.promotions ?? [];
    draw();
  });
}
