// Moves through the episode: by the clock, the buttons, the bar and the keys.
"use strict";

const lastIndex = DATA.frames.length - 1;
const seatCards = DATA.seats.map((seat, number) => addSeat(seat, number, goTo));
const viewButtons = views.map((view) => html("button", { class: view === shownView ? "chosen" : "" }, view));
let shownIndex = 0;
let animation = null; // While playing, the request for the next tick.

function show(index, between = 0) {
  shownIndex = Math.max(0, Math.min(lastIndex, index));
  const [step, steps] = [shownIndex, lastIndex].map((at) => formatNumber(DATA.frames[at].step));
  byId("scrub").value = shownIndex;
  byId("step").textContent = `step ${step} of ${steps}`;
  showPicture(shownIndex, between);
  for (const showOnCard of seatCards) showOnCard(shownIndex);
}

function goTo(index) {
  pause();
  show(index);
}

function pause() {
  cancelAnimationFrame(animation);
  animation = null;
  byId("play").textContent = "Play";
}

function play() {
  if (shownIndex === lastIndex) show(0);
  let position = shownIndex;
  let before;
  const tick = (now) => {
    // At most a second's worth: a hidden tab gets no ticks, and should not skip what was missed.
    const seconds = Math.min((now - (before ?? now)) / 1000, 1);
    position += seconds * DATA.frames_per_s * byId("speed").value;
    before = now;
    const between = smooth && DATA.stride === 1 && position < lastIndex ? position % 1 : 0;
    if (Math.floor(position) !== shownIndex) show(Math.floor(position), between);
    else if (between) showPicture(shownIndex, between);
    if (shownIndex === lastIndex) pause();
    else animation = requestAnimationFrame(tick);
  };
  animation = requestAnimationFrame(tick);
  byId("play").textContent = "Pause";
}

function playOrPause() {
  if (animation === null) play();
  else goTo(shownIndex); // A paused picture is the very position that the cards describe.
}

function changeSpeed(notches) {
  const speed = byId("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + notches));
}

function chooseView(view) {
  shownView = view;
  viewButtons.forEach((button, number) => button.classList.toggle("chosen", views[number] === view));
  showPicture(shownIndex);
}

const KEYS = {
  " ": playOrPause,
  ArrowLeft: (event) => goTo(shownIndex - (event.shiftKey ? 10 : 1)),
  ArrowRight: (event) => goTo(shownIndex + (event.shiftKey ? 10 : 1)),
  Home: () => goTo(0),
  End: () => goTo(lastIndex),
  "-": () => changeSpeed(-1),
  "+": () => changeSpeed(1),
  "=": () => changeSpeed(1),
  ...(views.length > 1 && { v: () => chooseView(views[(views.indexOf(shownView) + 1) % views.length]) }),
};

document.onkeydown = (event) => {
  if (!(event.key in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault(); // Or the control that has the focus would act on the key too.
  KEYS[event.key](event);
};
byId("play").onclick = playOrPause;
byId("back").onclick = () => goTo(shownIndex - 1);
byId("forward").onclick = () => goTo(shownIndex + 1);
byId("scrub").oninput = (event) => goTo(Number(event.target.value));
byId("scrub").max = lastIndex;
viewButtons.forEach((button, number) => (button.onclick = () => chooseView(views[number])));
byId("views").append(...viewButtons);
if (views.length > 1) byId("keys").append(" · V view");
addEventListener("resize", () => showPicture(shownIndex));

const [player, ...opponents] = DATA.players;
byId("game").textContent = DATA.game;
byId("about").textContent = [
  opponents.length ? `${player} against ${opponents.join(", ")}` : player,
  DATA.conditions,
  ...(DATA.stride > 1 ? [`one step in ${DATA.stride} is shown, to keep the file small`] : []),
].join(" · ");
show(0);
