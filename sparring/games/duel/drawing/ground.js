// The map: grass, lane, fountains, rocks and bushes, the buildings' ranges, and the fog over it all.

const [FOREST, GRASS, LANE] = ["#101d19", "#27452f", "#5d5a41"];
const LANE_HALF_WIDTH = 2.9;
const FOG_PIXELS = 8; // To a unit. Enlarging it softens its edge.
const fogCanvas = document.createElement("canvas");

const circleAt = ([x, y]) => ({ x, y });

function drawGround(pen, { rules, time }) {
  const { halfLength, halfWidth } = rules;
  box(pen, -halfLength - 0.25, -halfWidth - 0.25, 2 * halfLength + 0.5, 2 * halfWidth + 0.5, "#0a1310", 1);
  box(pen, -halfLength, -halfWidth, 2 * halfLength, 2 * halfWidth, GRASS, 0.8);
  const [fountainX, , fountainRadius] = rules.fountain;
  const ends = [fountainX + 2, -fountainX - 2].map((x) => ({ x, y: 0 }));
  line(pen, ...ends, 2 * LANE_HALF_WIDTH + 0.7, "#3f5138");
  line(pen, ...ends, 2 * LANE_HALF_WIDTH, LANE);
  for (let number = 1; number <= 260; number++) {
    const at = { x: (2 * scatter(number) - 1) * (halfLength - 1), y: (2 * scatter(number + 0.5) - 1) * 7.4 };
    if (Math.abs(at.y) < LANE_HALF_WIDTH - 0.4) box(pen, at.x, at.y, 0.5, 0.3, "#67644a", 0.12);
    else if (Math.abs(at.y) > LANE_HALF_WIDTH + 0.6) line(pen, at, shifted(at, 0.08, -0.25), 0.08, "#375d3d");
  }
  line(pen, { x: 0, y: -2.5 }, { x: 0, y: 2.5 }, 0.08, "#ffffff1c", [0.3, 0.4]);
  [fountainX, -fountainX].forEach((x, seat) => {
    const at = { x, y: 0 };
    disc(pen, at, fountainRadius, "#2c3644");
    glow(pen, at, fountainRadius, `${TEAM[seat]}cc`);
    ring(pen, at, fountainRadius, 0.14, TEAM[seat]);
    const ripple = (time / 16) % 1;
    faded(pen, 1 - ripple, () => ring(pen, at, ripple * fountainRadius, 0.08, TEAM_LIGHT[seat]));
    within(pen, { at }, () => shape(pen, "M-.6 0H.6M0-.6V.6", null, TEAM_LIGHT[seat], 0.36));
  });
  rules.rocks.forEach(drawRock.bind(null, pen));
  rules.bushes.forEach(drawBush.bind(null, pen));
}

function drawRock(pen, rock, number) {
  const outline = polygon(9, (corner) => 0.98 + 0.12 * scatter(9 * number + corner));
  const [at, size] = [circleAt(rock), rock[2]];
  within(pen, { at: shifted(at, 0.15, 0.25), size }, () => shape(pen, outline, "#00000050"));
  within(pen, { at, size }, () => shape(pen, outline, "#59616c", "#2d333c"));
  within(pen, { at: shifted(at, -0.12, -0.2), size: 0.66 * size }, () => shape(pen, outline, "#78818d"));
}

function drawBush(pen, bush, number) {
  const [at, radius] = [circleAt(bush), bush[2]];
  disc(pen, at, radius, "#17592f");
  for (let leaf = 0; leaf < 34; leaf++) {
    const place = toward(at, leaf * 2.4 + number, (radius - 0.42) * Math.sqrt(1 - leaf / 34));
    disc(pen, shifted(place, 0.04, 0.1), 0.52, "#124625");
    disc(pen, place, 0.48, ["#1f7a3d", "#278c47", "#1c6e38"][leaf % 3]);
  }
}

// A building's range lights up while it goes for the hero.
function drawRanges(pen, moment) {
  for (const unit of moment.units.filter(({ slot, hp }) => slot >= TOWER && hp)) {
    const [{ range }, angry] = [moment.rules.kinds[unit.kind], unit.target === HERO];
    faded(pen, angry ? 0.16 : 0.05, () => disc(pen, unit, range, TEAM[unit.seat]));
    const dashes = angry ? [] : [0.35, 0.35];
    faded(pen, angry ? 0.95 : 0.5, () => ring(pen, unit, range, 0.07, TEAM[unit.seat], { dashes }));
  }
}

function drawFog(pen, { rules, sides, viewer }) {
  if (viewer < 0) return;
  const [width, height] = [2 * rules.halfLength, 2 * rules.halfWidth];
  Object.assign(fogCanvas, { width: width * FOG_PIXELS, height: height * FOG_PIXELS });
  const fog = fogCanvas.getContext("2d");
  const watchers = sides[viewer].units.filter((unit) => unit?.hp);
  const paint = (operation, circles) => {
    fog.globalCompositeOperation = operation;
    for (const [at, radius] of circles) disc(fog, at, radius, "#060a12");
  };
  const entered = (bush) => watchers.some((unit) => distance(unit, circleAt(bush)) <= bush[2]);
  fog.setTransform(FOG_PIXELS, 0, 0, FOG_PIXELS, fogCanvas.width / 2, fogCanvas.height / 2);
  paint("source-over", [[ORIGIN, width]]);
  paint("destination-out", watchers.map((unit) => [unit, rules.kinds[unit.kind].sight]));
  paint("source-over", rules.bushes.filter((bush) => !entered(bush)).map((at) => [circleAt(at), at[2]]));
  paint("destination-out", watchers.map((unit) => [unit, rules.bushSight]));
  faded(pen, 0.66, () => pen.drawImage(fogCanvas, -width / 2, -height / 2, width, height));
}
