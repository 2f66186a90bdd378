// A card for each seat: who sits there, how it fares, and what it thinks.
"use strict";

const CURVE_WIDTH = 1000;
const CURVE_HEIGHT = 100;

// Returns a function that shows a frame on the card. A click on the value's curve calls `goTo`.
function addSeat(seat, number, goTo) {
  const frames = DATA.frames;
  const moved = frames.flatMap((frame, index) => (number in frame.moves ? [index] : []));
  const values = moved.map((index) => [index, frames[index].moves[number].value]);
  const finite = values.filter(([, value]) => Number.isFinite(value));
  const valueCurve = finite.length > 0 && makeValueCurve(finite, seatColours[number], goTo);
  const [returnNow, valueNow] = [html("b", { class: "return" }), html("b", { class: "value" })];
  const choices = html("div", { class: "choices" });
  const choiceNodes = layOutChoices(moved.map((index) => frames[index].moves[number].choices));
  const role = seat.name.startsWith(seat.role) ? "" : ` (${seat.role})`;
  const seatName = [" ", html("span", { class: "faint" }, `as ${seat.name}${role}`)];
  const finalReturn = formatNumber(frames.at(-1).returns[number]);
  byId("seats").append(
    html(
      "article",
      { class: "card seat", style: `--seat: ${seatColours[number]}` },
      html(
        "div",
        { class: "row" },
        html("h3", {}, seat.player, DATA.seats.length > 1 && seatName),
        html("span", { class: seat.result && `result ${seat.result}` }, seat.result),
      ),
      html(
        "div",
        { class: "row figures" },
        html("span", {}, "return ", returnNow, html("span", { class: "faint" }, ` (final ${finalReturn})`)),
        html("span", {}, values.some(([, value]) => value !== null) && ["value ", valueNow]),
      ),
      valueCurve && valueCurve.node,
      choices,
    ),
  );
  return (index) => {
    // Between its turns a seat keeps its last move, dimmed, so that the cards do not jump about.
    const latest = moved.findLast((earlier) => earlier <= index);
    const move = frames[latest ?? moved[0]]?.moves[number];
    returnNow.textContent = formatNumber(frames[index].returns[number]);
    valueNow.textContent = formatNumber(latest === undefined ? null : move.value);
    if (move) choices.replaceChildren(...choiceNodes(move.choices));
    choices.style.visibility = latest === undefined ? "hidden" : "";
    for (const node of [valueNow, choices]) node.classList.toggle("earlier", latest !== index);
    if (valueCurve) valueCurve.point(index);
  };
}

function makeValueCurve(values, colour, goTo) {
  const last = DATA.frames.length - 1;
  const [low, high] = extent(values.map(([, value]) => value));
  const [x, y] = [scale([0, last], [0, CURVE_WIDTH]), scale([low, high], [CURVE_HEIGHT - 5, 5])];
  const cursor = svg("line", { class: "cursor", y2: CURVE_HEIGHT });
  const node = svg(
    "svg",
    { viewBox: `0 0 ${CURVE_WIDTH} ${CURVE_HEIGHT}`, preserveAspectRatio: "none" },
    svg("title", {}, `The value over the episode, from ${formatNumber(low)} to ${formatNumber(high)}`),
    low < 0 && high > 0 && svg("line", { class: "zero", x2: CURVE_WIDTH, y1: y(0), y2: y(0) }),
    curve(values.map(([index, value]) => [x(index), y(value)]), colour),
    cursor,
  );
  node.onclick = (event) => {
    const box = node.getBoundingClientRect();
    goTo(Math.round(scale([box.left, box.right], [0, last])(event.clientX)));
  };
  return { node, point: (index) => fill(cursor, { x1: x(index), x2: x(index) }, []) };
}
