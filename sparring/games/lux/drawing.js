// Draws a position of Lux for a replay. All lengths are in cells, unless they say otherwise.

const PIXELS = 960; // Of the map's longer side.
const FOOTER = 84; // Pixels.
const [TURNS, DAY, CYCLE] = [360, 30, 40];
const GOOD_COLOURS = ["#2f7d3b", "#34363c", "#35d0c0"];
const CAPACITY = [100, 2000];
const MOVES = [[0, -1], [1, 0], [0, 1], [-1, 0]];
const [FIRST_MOVE, BUILD_ACTION] = [1, 18];
const [INK, CHALK, LAMP] = ["#141b26", "#eef2f7", "#ffe27a"];

function draw(canvas, scene, seatColours, before, replay) {
  const cell = PIXELS / Math.max(scene.width, scene.height);
  canvas.width = scene.width * cell;
  canvas.height = scene.height * cell + FOOTER;
  const pen = canvas.getContext("2d");
  const night = scene.turn % CYCLE >= DAY;
  pen.save();
  pen.scale(cell, cell);
  pen.lineCap = pen.lineJoin = "round";
  const grass = night ? ["#47586a", "#435365"] : ["#cfdca4", "#c7d59b"];
  for (let y = 0; y < scene.height; y++) {
    for (let x = 0; x < scene.width; x++) box(pen, x, y, 1, 1, grass[(x + y) % 2]);
  }
  for (const [x, y, level] of scene.roads) box(pen, x, y, 1, 1, `rgb(150 110 70 / ${0.15 + level / 10})`);
  for (const resource of scene.resources) drawResource(pen, resource);
  const darkTurns = Math.min(CYCLE - (scene.turn % CYCLE), CYCLE - DAY);
  for (const tile of scene.tiles) drawTile(pen, tile, seatColours[tile[2]], darkTurns);
  for (const unit of scene.units) drawUnit(pen, unit, seatColours[unit[2]]);
  for (const unit of scene.units) drawOrder(pen, unit, scene, replay?.moves[unit[2]]?.actions);
  pen.restore();
  drawFooter(pen, scene, seatColours, night);
}
draw.seatColours = ["#f08a24", "#3f7cf0"];

function box(pen, x, y, width, height, colour) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, width, height);
}

// Its area shows how much is left.
function drawResource(pen, [x, y, good, amount]) {
  const size = 0.3 + 0.65 * Math.sqrt(Math.min(amount, 800) / 800);
  const outlines = [
    "M0 -.5 L.3 -.05 H.16 L.42 .32 H.07 V.5 H-.07 V.32 H-.42 L-.16 -.05 H-.3Z",
    "M-.48 .3 L-.34 -.2 L.02 -.4 L.38 -.18 L.48 .3 L.1 .42Z",
    "M0 -.5 L.34 -.1 L0 .5 L-.34 -.1Z",
  ];
  pen.save();
  pen.translate(x + 0.5, y + 0.5);
  pen.scale(size, size);
  pen.fillStyle = GOOD_COLOURS[good];
  pen.fill(new Path2D(outlines[good]));
  pen.restore();
}

// Its bar fills with the fuel for the coming night.
function drawTile(pen, [x, y, , nights], colour, darkTurns) {
  box(pen, x + 0.03, y + 0.03, 0.94, 0.94, colour);
  box(pen, x + 0.1, y + 0.82, 0.8, 0.09, INK);
  box(pen, x + 0.1, y + 0.82, 0.8 * Math.min(nights / darkTurns, 1), 0.09, LAMP);
}

// A worker is round and a cart square. Each fills with its cargo.
function drawUnit(pen, [x, y, , kind, load], colour) {
  const outline = new Path2D();
  if (kind) outline.rect(x + 0.2, y + 0.25, 0.6, 0.46);
  else outline.arc(x + 0.5, y + 0.48, 0.25, 0, 2 * Math.PI);
  pen.fillStyle = CHALK;
  pen.fill(outline);
  pen.save();
  pen.clip(outline);
  const level = (0.5 * load) / CAPACITY[kind];
  box(pen, x, y + 0.73 - level, 1, level, colour);
  pen.restore();
  for (const [width, shade] of [[0.12, INK], [0.07, colour]]) {
    pen.lineWidth = width;
    pen.strokeStyle = shade;
    pen.stroke(outline);
  }
}

// An arrowhead for a move, and a frame for a tile about to be built.
function drawOrder(pen, [x, y, , kind], scene, actions) {
  const action = actions?.[kind ? "cart" : "worker"].chosen[y * scene.board + x];
  const move = MOVES[action - FIRST_MOVE];
  pen.save();
  pen.translate(x + 0.5, y + 0.48);
  pen.fillStyle = pen.strokeStyle = INK;
  pen.lineWidth = 0.05;
  if (action === BUILD_ACTION) pen.strokeRect(-0.43, -0.41, 0.86, 0.86);
  if (move) {
    pen.rotate(Math.atan2(move[1], move[0]));
    pen.fill(new Path2D("M.35 -.13 L.53 0 L.35 .13Z"));
  }
  pen.restore();
}

// In pixels.
function drawFooter(pen, scene, seatColours, night) {
  const [top, right] = [pen.canvas.height - FOOTER, pen.canvas.width - 20];
  box(pen, 0, top, pen.canvas.width, FOOTER, INK);
  pen.font = "24px system-ui, sans-serif";
  pen.textBaseline = "middle";
  seatColours.slice(0, 2).forEach((colour, team) => {
    const [tiles, units] = [scene.tiles, scene.units].map((all) => all.filter((one) => one[2] === team).length);
    box(pen, 20, top + 16 + 34 * team, 18, 18, colour);
    pen.fillStyle = CHALK;
    pen.fillText(`tiles ${tiles} · units ${units} · research ${scene.research[team]}`, 50, top + 26 + 34 * team);
  });
  const left = (night ? CYCLE : DAY) - (scene.turn % CYCLE);
  pen.textAlign = "right";
  pen.fillText(`turn ${scene.turn} of ${TURNS}`, right, top + 26);
  if (scene.turn < TURNS) pen.fillText(`${night ? "dawn" : "night"} in ${left}`, right, top + 60);
}
