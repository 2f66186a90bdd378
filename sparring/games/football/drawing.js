// Draws a moment of football from above. All lengths are in metres, unless they say otherwise.

const [HALF_LENGTH, HALF_WIDTH, MARGIN, GOAL_HALF_WIDTH] = [55, 36, 4, 3.7];
const PIXELS = 10; // To a metre.
const HEADER = 56; // Pixels.
const [INK, CHALK, CARD] = ["#141b26", "#f4f7f2", "#ffd93b"];
const [KITS, GREY] = [["#3f8cff", "#f58a2e"], "#c9ced6"]; // A side without a seat wears grey.
const GRASS = ["#3f8a48", "#398242"];
const MODES = ["", "kick-off", "goal kick", "free kick", "corner", "throw-in", "penalty"];
const [TRAIL_STEPS, CHEER_STEPS, STEPS_PER_S] = [8, 20, 10];
const JUMP = 6; // Whatever moves further in a step was put there.

function draw(canvas, scene, seatColours, before, replay) {
  canvas.width = 2 * (HALF_LENGTH + MARGIN) * PIXELS;
  canvas.height = 2 * (HALF_WIDTH + MARGIN) * PIXELS + HEADER;
  const pen = canvas.getContext("2d");
  const next = replay.sceneAt(replay.step + 1) ?? scene;
  const sides = sidesOfSeats(replay.sceneAt(0));
  const kits = [0, 1].map((side) => (sides.includes(side) ? KITS[side] : GREY));
  pen.save();
  pen.translate(canvas.width / 2, (canvas.height + HEADER) / 2);
  pen.scale(PIXELS, PIXELS);
  drawPitch(pen);
  drawTrail(pen, scene, replay);
  scene.players.forEach((player, number) => {
    if (!player) return; // Sent off.
    const place = glide(player, next.players[number], replay.between);
    drawPlayer(pen, place, player, kits, shirtOf(scene.seats.indexOf(number), sides));
  });
  drawBall(pen, glide(scene.ball, next.ball, replay.between));
  pen.restore();
  drawHeader(pen, scene, kits, replay.sceneAt(Math.max(replay.step - CHEER_STEPS, 0)) ?? before ?? scene);
}
draw.smooth = true;
draw.seatColours = (name) => KITS[Number(name.startsWith("right"))];

function sidesOfSeats(first) {
  return first.seats.map((number) => first.players[number]?.[2]);
}

// The number in the seat's name, which a side's only seat lacks; or null for no seat.
function shirtOf(seat, sides) {
  if (seat < 0) return null;
  const first = sides.indexOf(sides[seat]);
  return first === sides.lastIndexOf(sides[seat]) ? "" : String(seat - first);
}

function glide(from, to, share) {
  const stays = !to || Math.hypot(to[0] - from[0], to[1] - from[1]) > JUMP;
  return from.slice(0, 3).map((value, axis) => (stays ? value : value + (to[axis] - value) * share));
}

function circle(x, y, radius, from = 0, to = 2 * Math.PI) {
  const path = new Path2D();
  path.arc(x, y, radius, from, to);
  return path;
}

function paint(pen, path, fill, outline, lineWidth = 0.2) {
  Object.assign(pen, { fillStyle: fill, strokeStyle: outline, lineWidth });
  if (fill) pen.fill(path);
  if (outline) pen.stroke(path);
}

function drawPitch(pen) {
  const stripe = HALF_LENGTH / 8;
  for (let number = -9; number < 9; number++) {
    pen.fillStyle = GRASS[number & 1];
    pen.fillRect(number * stripe, -HALF_WIDTH - MARGIN, stripe + 0.1, 2 * (HALF_WIDTH + MARGIN));
  }
  const half = new Path2D();
  half.rect(0, -HALF_WIDTH, HALF_LENGTH, 2 * HALF_WIDTH);
  half.rect(HALF_LENGTH - 16.5, -20.15, 16.5, 40.3);
  half.rect(HALF_LENGTH - 5.5, -9.15, 5.5, 18.3);
  half.rect(HALF_LENGTH, -GOAL_HALF_WIDTH, 2.4, 2 * GOAL_HALF_WIDTH);
  half.addPath(circle(0, 0, 9.15, -Math.PI / 2, Math.PI / 2));
  half.addPath(circle(HALF_LENGTH - 11, 0, 9.15, Math.PI - 0.926, Math.PI + 0.926));
  half.addPath(circle(HALF_LENGTH - 11, 0, 0.1));
  for (let side = 0; side < 2; side++) {
    paint(pen, half, null, "#cfe6d0");
    pen.rotate(Math.PI);
  }
}

function drawTrail(pen, scene, replay) {
  const trail = new Path2D();
  let later = scene.ball;
  for (let back = 0; back <= TRAIL_STEPS; back++) {
    const ball = replay.sceneAt(replay.step - back)?.ball;
    if (!ball || Math.hypot(ball[0] - later[0], ball[1] - later[1]) > JUMP) break;
    trail.lineTo(ball[0], ball[1]);
    later = ball;
  }
  paint(pen, trail, null, "rgb(255 255 255 / 0.45)", 0.3);
}

// A keeper has a dark centre, and a player whom a seat controls has a ring.
function drawPlayer(pen, [x, y], [, , side, keeper, booked], kits, shirt) {
  if (shirt !== null) {
    paint(pen, circle(x, y, 1.9), null, CHALK, 0.55);
    paint(pen, circle(x, y, 1.9), null, kits[side], 0.3);
    Object.assign(pen, { fillStyle: CHALK, font: "2.2px system-ui, sans-serif", textAlign: "center" });
    pen.fillText(shirt, x, y + 4.2);
  }
  paint(pen, circle(x, y, 1.05), kits[side], INK);
  if (keeper) paint(pen, circle(x, y, 0.45), INK);
  pen.fillStyle = CARD;
  if (booked) pen.fillRect(x + 0.8, y - 1.9, 0.7, 1);
}

// In the air it grows, and leaves its shadow behind.
function drawBall(pen, [x, y, height]) {
  paint(pen, circle(x, y, 0.5), "rgb(0 0 0 / 0.35)");
  paint(pen, circle(x, y - 0.5 * height, 0.55 + 0.05 * height), "#fff", INK, 0.15);
}

// In pixels.
function drawHeader(pen, scene, kits, earlier) {
  const [width, middle] = [pen.canvas.width, HEADER / 2];
  pen.fillStyle = INK;
  pen.fillRect(0, 0, width, HEADER);
  kits.forEach((kit, side) => paint(pen, circle(width / 2 + (side ? 70 : -70), middle, 11), kit));
  Object.assign(pen, { fillStyle: CHALK, font: "26px system-ui, sans-serif", textBaseline: "middle" });
  const seconds = Math.ceil(scene.steps_left / STEPS_PER_S);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")} left`;
  const event = String(earlier.score) === String(scene.score) ? MODES[scene.mode] : "goal!";
  const texts = { left: [event, 20], center: [scene.score.join(" : "), width / 2], right: [clock, width - 20] };
  for (const [align, [text, x]] of Object.entries(texts)) {
    pen.textAlign = align;
    pen.fillText(text, x, middle);
  }
}
