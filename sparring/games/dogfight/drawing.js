// Draws a dogfight for a replay: a map that follows the jets, their altitudes, and each one's instruments.

const [WIDTH, MAP, PANEL, HEIGHT] = [1280, 900, 380, 800];
const PROFILE = 160; // The height of the strip of altitudes, under the map.
const TRAIL_STEPS = 150;
const [FLOOR, GUN_RANGE, GUN_CONE] = [2500, 1000, 5];
const [SKY, GRID, NIGHT, CHALK, FIRE] = ["#12283c", "#21405c", "#0b1a28", "#e6edf5", "#ffd24a"];
const JET = new Path2D("M0 -20 L3 -7 L4 -2 L14 7 L14 10 L4 9 L4 13 L8 17 L0 16 Z");
const radians = (degrees) => (degrees * Math.PI) / 180;

draw.seatColours = ["#5aa7ff", "#ff6b5e"];

function draw(canvas, scene, seatColours, before, { step, sceneAt }) {
  [canvas.width, canvas.height] = [WIDTH, HEIGHT];
  const pen = canvas.getContext("2d");
  pen.lineCap = pen.lineJoin = "round";
  const past = Array.from({ length: TRAIL_STEPS + 1 }, (_, back) => sceneAt(step - back)).filter(Boolean);
  drawMap(pen, scene, past, seatColours);
  drawProfile(pen, scene, past, seatColours);
  pen.fillStyle = NIGHT;
  pen.fillRect(MAP, 0, PANEL, HEIGHT);
  const [blue, red] = scene.jets;
  const range = Math.hypot(blue.north - red.north, blue.east - red.east, blue.altitude - red.altitude);
  write(pen, `${scene.seconds.toFixed(1)} s`, MAP + 30, 44, 28);
  write(pen, `${(range / 1000).toFixed(2)} km apart`, WIDTH - 30, 44, 28, "right");
  scene.jets.forEach((jet, seat) => drawInstruments(pen, jet, 110 + 340 * seat, seatColours[seat]));
}

function drawMap(pen, scene, past, colours) {
  const [blue, red] = scene.jets;
  const height = HEIGHT - PROFILE;
  const [north, east] = [(blue.north + red.north) / 2, (blue.east + red.east) / 2];
  const scale = height / Math.hypot(5000, 1.3 * (blue.north - red.north), 1.3 * (blue.east - red.east));
  const at = (pose) => [MAP / 2 + (pose.east - east) * scale, height / 2 - (pose.north - north) * scale];
  pen.fillStyle = SKY;
  pen.fillRect(0, 0, MAP, height);
  const cell = scale > 0.03 ? 1000 : 10000;
  const [x, y] = at({ north: Math.round(north / cell) * cell, east: Math.round(east / cell) * cell });
  const reach = Math.ceil(MAP / 2 / cell / scale) + 1;
  for (let number = -reach; number <= reach; number++) {
    const offset = number * cell * scale;
    line(pen, [[x + offset, 0], [x + offset, height]], GRID, 1);
    line(pen, [[0, y + offset], [MAP, y + offset]], GRID, 1);
  }
  scene.jets.forEach((jet, seat) => {
    drawTrail(pen, past.map((earlier) => at(earlier.jets[seat])), colours[seat]);
    const launch = past.findIndex((earlier) => !earlier.missiles[seat]);
    const flight = past.slice(0, launch < 0 ? undefined : launch).map((earlier) => at(earlier.missiles[seat]));
    drawTrail(pen, flight, FIRE);
    if (flight.length) disc(pen, ...flight[0], 5, colours[seat]);
  });
  scene.jets.forEach((jet, seat) => drawJet(pen, jet, at(jet), scale, colours[seat]));
  write(pen, `north is up; squares of ${cell / 1000} km`, 16, 24, 18);
}

// From the present backward, fading.
function drawTrail(pen, points, colour) {
  for (let age = 1; age < points.length; age++) {
    pen.globalAlpha = 0.8 * (1 - age / (TRAIL_STEPS + 1));
    line(pen, points.slice(age - 1, age + 1), colour, 2.5);
  }
  pen.globalAlpha = 1;
}

function drawJet(pen, jet, [x, y], scale, colour) {
  if (jet.fate) disc(pen, x, y, 26, `${FIRE}99`);
  pen.save();
  pen.translate(x, y);
  pen.rotate(radians(jet.heading));
  const reach = GUN_RANGE * scale * Math.cos(radians(jet.pitch));
  const spread = GUN_RANGE * scale * Math.tan(radians(GUN_CONE));
  pen.fillStyle = `${colour}40`;
  pen.fill(new Path2D(`M0 0 L${-spread} ${-reach} L${spread} ${-reach}`));
  pen.fillStyle = colour;
  // Seen from above, the wings narrow in a bank.
  const span = Math.max(0.35, Math.abs(Math.cos(radians(jet.roll))));
  for (const half of [span, -1]) {
    pen.scale(half, 1);
    pen.fill(JET);
  }
  pen.restore();
}

function drawProfile(pen, scene, past, colours) {
  const top = HEIGHT - PROFILE;
  const highest = Math.max(8000, ...past.flatMap((earlier) => earlier.jets.map((jet) => jet.altitude)));
  const level = (altitude) => HEIGHT - 14 - ((altitude - FLOOR) / (highest - FLOOR)) * (PROFILE - 34);
  const when = (earlier) => MAP - 30 - ((scene.seconds - earlier.seconds) / 30) * (MAP - 60);
  pen.fillStyle = NIGHT;
  pen.fillRect(0, top, MAP, PROFILE);
  line(pen, [[0, level(FLOOR)], [MAP, level(FLOOR)]], FIRE, 1);
  colours.forEach((colour, seat) => {
    const points = past.map((earlier) => [when(earlier), level(earlier.jets[seat].altitude)]);
    drawTrail(pen, points, colour);
    disc(pen, ...points[0], 5, colour);
  });
  write(pen, "altitude over the last 30 s", 16, top + 18, 18);
  write(pen, "floor: 2,500 m", 16, level(FLOOR) - 12, 16);
}

function drawInstruments(pen, jet, top, colour) {
  const [x, y, radius] = [MAP + 120, top + 130, 90];
  pen.save();
  disc(pen, x, y, radius + 5, colour);
  disc(pen, x, y, radius, "#7db9e8");
  pen.clip();
  pen.translate(x, y);
  pen.rotate(-radians(jet.roll));
  pen.fillStyle = "#8a6239";
  pen.fillRect(-radius, radius * Math.sin(radians(jet.pitch)), 2 * radius, 2 * radius);
  pen.restore();
  line(pen, [[x - 50, y], [x - 14, y], [x, y + 12], [x + 14, y], [x + 50, y]], NIGHT, 5);
  const readings = [`${Math.round(jet.altitude).toLocaleString("en")} m`, `${Math.round(jet.speed)} m/s`];
  readings.push(`${jet.g.toFixed(1)} g`, jet.missiles ? `missiles: ${jet.missiles}` : "");
  readings.forEach((text, row) => write(pen, text, WIDTH - 24, top + 76 + 36 * row, 24, "right"));
  write(pen, jet.fate, x, top + 260, 28, "center", FIRE);
}

function line(pen, points, colour, width) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

function disc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function write(pen, text, x, y, size, textAlign = "left", fillStyle = CHALK) {
  Object.assign(pen, { font: `${size}px system-ui, sans-serif`, textAlign, fillStyle, textBaseline: "middle" });
  pen.fillText(text, x, y);
}
