// Draws a position of Hungry Geese for a replay.

const ROWS = 7;
const COLUMNS = 11;
const LAST_STEP = 199;
const HUNGER_EVERY = 40;
const CELL = 128; // Pixels. All other lengths are in cells.
const BODY_WIDTH = 0.54;
const FOOTER = 0.7;
const [WATER, RIPPLE, NIGHT, CHALK] = ["#16324a", "#1a3a55", "#0e2132", "#e6edf5"];

function draw(canvas, scene, seatColours, before) {
  canvas.width = COLUMNS * CELL;
  canvas.height = (ROWS + FOOTER) * CELL;
  const pen = canvas.getContext("2d");
  pen.scale(CELL, CELL);
  pen.lineCap = "round";
  for (let cell = 0; cell < ROWS * COLUMNS; cell++) {
    const [x, y] = centre(cell);
    pen.fillStyle = cell % 2 ? RIPPLE : WATER;
    pen.fillRect(x - 0.5, y - 0.5, 1, 1);
  }
  scene.geese.forEach((cells, seat) => {
    const earlier = before?.geese[seat] ?? [];
    if (!cells.length && earlier.length) drawGone(pen, earlier, seatColours[seat]);
  });
  for (const cell of scene.food) drawFood(pen, cell);
  scene.geese.forEach((cells, seat) => {
    if (!cells.length) return;
    drawBody(pen, cells, seatColours[seat]);
    // A goose of one cell shows its heading only by where it was.
    drawHead(pen, cells[0], cells[1] ?? before?.geese[seat][0], seatColours[seat]);
  });
  drawFooter(pen, scene, seatColours);
}

function centre(cell) {
  return [(cell % COLUMNS) + 0.5, Math.floor(cell / COLUMNS) + 0.5];
}

// The move from a cell to its neighbour, which may be across an edge.
function move(from, to) {
  const [[fromX, fromY], [toX, toY]] = [centre(from), centre(to)];
  return [toX - fromX, toY - fromY].map((way) => (Math.abs(way) > 1 ? -Math.sign(way) : way));
}

function disc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function stroke(pen, [x, y], [right, down], width, colour) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(x + right, y + down);
  pen.stroke();
}

function drawBody(pen, cells, colour) {
  for (let part = cells.length - 1; part > 0; part--) {
    const [back, front] = [cells[part], cells[part - 1]];
    // From both ends: across an edge, each stroke leaves the board on its own side.
    stroke(pen, centre(back), move(back, front), BODY_WIDTH, colour);
    stroke(pen, centre(front), move(front, back), BODY_WIDTH, colour);
  }
  for (const cell of cells.slice(1)) disc(pen, ...centre(cell), 0.07, "#ffffff59");
}

function drawHead(pen, cell, cameFrom, colour) {
  const [right, down] = cameFrom === undefined ? [0, -1] : move(cameFrom, cell);
  pen.save();
  pen.translate(...centre(cell));
  pen.rotate(Math.atan2(down, right));
  pen.fillStyle = "#ffd24a";
  pen.fill(new Path2D("M.2 -.19 Q.46 -.13 .54 0 Q.46 .13 .2 .19"));
  disc(pen, -0.04, 0, 0.37, colour);
  for (const side of [-0.16, 0.16]) {
    disc(pen, 0.07, side, 0.105, "white");
    disc(pen, 0.1, side, 0.055, NIGHT);
  }
  pen.restore();
}

// A goose that died in the last step, where it last was.
function drawGone(pen, cells, colour) {
  pen.globalAlpha = 0.3;
  for (const cell of cells.slice(1)) disc(pen, ...centre(cell), 0.2, colour);
  pen.globalAlpha = 1;
  const [x, y] = centre(cells[0]);
  for (const slope of [-1, 1]) stroke(pen, [x - 0.2, y - 0.2 * slope], [0.4, 0.4 * slope], 0.1, colour);
}

function drawFood(pen, cell) {
  const [x, y] = centre(cell);
  disc(pen, x, y + 0.04, 0.23, "#f2544b");
  disc(pen, x - 0.08, y - 0.04, 0.05, "#ffffff99");
  stroke(pen, [x + 0.02, y - 0.2], [0.11, -0.08], 0.09, "#8bd450");
}

function drawFooter(pen, scene, seatColours) {
  pen.fillStyle = NIGHT;
  pen.fillRect(0, ROWS, COLUMNS, FOOTER);
  const middle = ROWS + FOOTER / 2;
  scene.geese.forEach((cells, seat) => {
    pen.globalAlpha = cells.length ? 1 : 0.4;
    disc(pen, 0.4 + 1.9 * seat, middle, 0.14, seatColours[seat]);
    write(pen, cells.length ? `length ${cells.length}` : "out", 0.64 + 1.9 * seat, middle, "left");
  });
  pen.globalAlpha = 0.7;
  const untilHunger = HUNGER_EVERY - (scene.step % HUNGER_EVERY);
  if (scene.step + untilHunger > LAST_STEP) return;
  write(pen, `hunger in ${untilHunger}`, COLUMNS - 0.25, middle, "right");
}

// In pixels, since browsers round tiny fonts before they scale them.
function write(pen, text, x, y, align) {
  pen.save();
  pen.resetTransform();
  pen.font = `${0.27 * CELL}px system-ui, sans-serif`;
  pen.fillStyle = CHALK;
  pen.textAlign = align;
  pen.textBaseline = "middle";
  pen.fillText(text, x * CELL, y * CELL);
  pen.restore();
}
