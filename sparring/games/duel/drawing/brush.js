// Colours, and shapes that work at any scale. A place is anything with an `x` and a `y`.

const [BLUE, RED] = ["#3f8cff", "#f0524a"];
const TEAM = [BLUE, RED];
const TEAM_DARK = ["#1c3f7d", "#76221f"];
const TEAM_LIGHT = ["#b5d6ff", "#ffc4b8"];
const [NIGHT, CHALK, MIST, GOLD, MANA] = ["#0d131c", "#eef3f9", "#93a1b5", "#ffd257", "#8f7bff"];
const ORIGIN = { x: 0, y: 0 };
const TURN = 2 * Math.PI;
const FONT_PIXELS = 20;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const mix = (from, to, share) => from + (to - from) * share;
const mixPlaces = (from, to, share) => ({ x: mix(from.x, to.x, share), y: mix(from.y, to.y, share) });
const shifted = ({ x, y }, right, down) => ({ x: x + right, y: y + down });
const toward = (at, angle, length) => shifted(at, Math.cos(angle) * length, Math.sin(angle) * length);
const bearing = (from, to) => Math.atan2(to.y - from.y, to.x - from.x);
const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

// From 0 to 1, and the same for the same number: scenery must not flicker.
function scatter(number) {
  return Math.abs(Math.sin(number * 12.9898) * 43758.5453) % 1;
}

// Runs `paint` with the origin moved to a place.
function within(pen, { at = ORIGIN, angle = 0, size = 1, alpha = 1 }, paint) {
  pen.save();
  pen.translate(at.x, at.y);
  pen.rotate(angle);
  pen.scale(size, size);
  pen.globalAlpha *= clamp(alpha, 0, 1);
  paint();
  pen.restore();
}

function faded(pen, alpha, paint) {
  within(pen, { alpha }, paint);
}

function disc(pen, { x, y }, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

function glow(pen, at, radius, colour) {
  const shade = pen.createRadialGradient(at.x, at.y, 0, at.x, at.y, radius);
  shade.addColorStop(0, colour);
  shade.addColorStop(1, `${colour.slice(0, 7)}00`);
  disc(pen, at, radius, shade);
}

function ring(pen, { x, y }, radius, width, colour, { from = 0, to = TURN, dashes = [] } = {}) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.arc(x, y, radius, from, to);
  pen.stroke();
  pen.setLineDash([]);
}

function line(pen, from, to, width, colour, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
  pen.setLineDash([]);
}

function box(pen, x, y, width, height, colour, radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

// An SVG path, filled, outlined or both.
function shape(pen, path, colour, outline, width = 0.07) {
  const figure = new Path2D(path);
  if (colour) Object.assign(pen, { fillStyle: colour }).fill(figure);
  if (outline) Object.assign(pen, { strokeStyle: outline, lineWidth: width }).stroke(figure);
}

function polygon(corners, radiusOf) {
  const corner = (number) => toward(ORIGIN, (TURN * (number + 0.5)) / corners, radiusOf(number));
  return `M${Array.from({ length: corners }, (_, number) => Object.values(corner(number))).join("L")}Z`;
}

// Scaled from one size, since browsers round tiny fonts before they scale them.
function write(pen, text, at, size, colour, { align = "center", weight = 600, outlined = false } = {}) {
  within(pen, { at, size: size / FONT_PIXELS }, () => {
    const font = `${weight} ${FONT_PIXELS}px system-ui, sans-serif`;
    Object.assign(pen, { font, textAlign: align, textBaseline: "middle", fillStyle: colour });
    if (outlined) Object.assign(pen, { strokeStyle: NIGHT, lineWidth: 5 }).strokeText(text, 0, 0);
    pen.fillText(text, 0, 0);
  });
}
