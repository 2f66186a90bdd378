// Around the field, in pixels: the score, each hero's panel, the minimap and announcements.

const [SCORE_HEIGHT, ICON] = [40, 42];
const TRACK = "#232d3c";
const NEWS_STEPS = 20;

// Strokes within a square from -1 to 1.
const SKILL_ICONS = {
  bash: "M0-.7L.6-.45Q.6 .4 0 .75Q-.6 .4-.6-.45ZM0-.3V.3",
  charge: "M-.65-.55L-.1 0L-.65 .55M.1-.55L.65 0L.1 .55",
  execute: "M.65-.65L-.6 .6M-.55 .05L-.05 .55M.65-.65L.25-.6M.65-.65L.6-.25",
  spark: "M.25-.75L-.45 .1H.05L-.2 .75L.5-.15H0Z",
  meteor: "M-.25-.1A.36 .36 0 1 0-.24-.1M.05-.2L.55-.7M.25 .15L.7-.3M-.3-.35L0-.65",
  detonate: "M0-.75V-.3M0 .75V.3M-.75 0H-.3M.75 0H.3M-.5-.5L-.3-.3M.5 .5L.3 .3M-.5 .5L-.3 .3M.5-.5L.3-.3",
  volley: "M-.7 0H.7M.3-.4L.7 0L.3 .4M-.15-.4L.25 0L-.15 .4",
  roll: "M.55 .2A.58 .58 0 1 1 .4-.42M.5-.8V-.35H.05",
  snipe: "M0-.5A.5 .5 0 1 0 .01-.5M0-.8V-.25M0 .8V.25M-.8 0H-.25M.8 0H.25",
};

function drawScore(pen, { sides, scene, rules }, width) {
  const [middle, y] = [width / 2, SCORE_HEIGHT / 2 + 1];
  const seconds = Math.floor(scene.clock / rules.stepsPerSecond);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  write(pen, clock, { x: middle, y }, 17, CHALK);
  const room = Math.min(150, (middle - 84) / 2);
  for (const { seat, kills, units } of sides) {
    const outward = seat ? 1 : -1;
    write(pen, kills, { x: middle + outward * 52, y }, 23, TEAM[seat], { weight: 700 });
    [units[TOWER], units[BASE]].forEach(({ kind, hp, maxHp }, place) => {
      const x = middle + outward * (80 + (place + 0.5) * room);
      write(pen, kind, { x, y: y - 8 }, 11, MIST);
      drawGauge(pen, x - room / 2 + 4, y + 1, room - 8, 7, hp / maxHp, TEAM[seat]);
    });
  }
}

function drawGauge(pen, x, y, width, height, share, colour, text = "") {
  box(pen, x, y, width, height, TRACK, 3);
  box(pen, x, y, width * share, height, colour, 3);
  write(pen, text, { x: x + width / 2, y: y + height / 2 + 0.5 }, 11, CHALK);
}

function drawPanel(pen, side, rules) {
  const [{ hp, maxHp }, left] = [side.units[HERO], { align: "left" }];
  const portrait = { x: 42, y: 44 };
  const alpha = hp ? 1 : 0.3;
  within(pen, { at: portrait, size: 27, alpha }, () => drawPortrait(pen, side.hero, side.seat));
  if (!hp) write(pen, secondsOf(side.respawn, rules), portrait, 26, CHALK, { outlined: true });
  const learned = (side.experience % rules.levelExperience) / rules.levelExperience;
  ring(pen, portrait, 32, 2.5, TRACK);
  ring(pen, portrait, 32, 2.5, GOLD, { from: -TURN / 4, to: TURN * (learned - 0.25) });
  write(pen, `level ${side.level}`, { x: 42, y: 92 }, 12, CHALK);
  write(pen, side.hero, { x: 86, y: 17 }, 15, TEAM_LIGHT[side.seat], left);
  drawGauge(pen, 86, 30, 116, 16, hp / maxHp, TEAM[side.seat], `${hp} / ${maxHp}`);
  drawGauge(pen, 86, 49, 116, 13, side.mana / rules.maxMana, "#6b58d8", side.mana);
  const counts = { gold: side.gold, "K / D": `${side.kills}/${side.deaths}`, "last hits": side.lastHits };
  Object.entries(counts).forEach(([name, count], place) => {
    const x = [100, 138, 181][place];
    write(pen, count, { x, y: 78 }, 13, place ? CHALK : GOLD);
    write(pen, name, { x, y: 93 }, 10, MIST, { weight: 400 });
  });
  side.skills.forEach((skill, index) => {
    within(pen, { at: { x: 235 + 51 * index, y: 48 } }, () => drawSkill(pen, skill, side, index, rules));
  });
}

function drawSkill(pen, skill, side, index, rules) {
  const [wait, locked, half] = [side.cooldowns[index], side.level < skill.level, ICON / 2];
  const affordable = side.mana >= skill.mana;
  const ready = !wait && !locked && affordable && side.units[HERO].hp > 0;
  const colour = ready ? colourOfSkill(skill) : "#566277";
  box(pen, -half - 1.5, -half - 1.5, ICON + 3, ICON + 3, side.cast?.skill === index ? CHALK : colour, 7);
  box(pen, -half, -half, ICON, ICON, "#18202d", 6);
  const cooled = ICON * (1 - wait / skill.cooldown);
  if (wait) faded(pen, 0.25, () => box(pen, -half, half - cooled, ICON, cooled, colourOfSkill(skill), 5));
  const icon = SKILL_ICONS[skill.name] ?? "";
  within(pen, { size: 18, alpha: ready ? 1 : 0.5 }, () => shape(pen, icon, null, colour, 0.15));
  const outlined = { outlined: true };
  if (locked) write(pen, `lv ${skill.level}`, ORIGIN, 13, MIST, outlined);
  else if (wait) write(pen, (wait / rules.stepsPerSecond).toFixed(1), ORIGIN, 15, CHALK, outlined);
  else if (!affordable) write(pen, "mana", ORIGIN, 12, MANA, outlined);
  write(pen, skill.name, { x: 0, y: half + 12 }, 10.5, ready ? CHALK : MIST, { weight: 400 });
}

// In the map's units. `frame` is the part that the camera shows.
function drawMinimap(pen, moment, frame) {
  const [{ halfLength, halfWidth, rocks, bushes }, sides] = [moment.rules, moment.sides];
  pen.beginPath();
  pen.roundRect(-halfLength, -halfWidth, 2 * halfLength, 2 * halfWidth, 1);
  pen.clip();
  box(pen, -halfLength, -halfWidth, 2 * halfLength, 2 * halfWidth, GRASS);
  box(pen, -halfLength, -LANE_HALF_WIDTH, 2 * halfLength, 2 * LANE_HALF_WIDTH, LANE);
  for (const rock of rocks) disc(pen, circleAt(rock), rock[2], "#59616c");
  for (const bush of bushes) disc(pen, circleAt(bush), bush[2], "#1f7a3d");
  drawFog(pen, moment);
  for (const unit of moment.units.filter(({ shown, hp }) => shown && hp).sort((a, b) => b.slot - a.slot)) {
    if (unit.slot >= TOWER) box(pen, unit.x - 1.2, unit.y - 1.2, 2.4, 2.4, TEAM[unit.seat], 0.4);
    else if (unit.slot !== HERO) disc(pen, unit, 0.6, TEAM[unit.seat]);
    else within(pen, { at: unit, size: 2.1 }, () => drawPortrait(pen, sides[unit.seat].hero, unit.seat));
  }
  Object.assign(pen, { strokeStyle: "#ffffffaa", lineWidth: 0.3 }).strokeRect(...frame);
}

// The latest death of a hero or a building, or the end of the clock.
function drawNews(pen, moment, at) {
  let news;
  forRecent(moment, NEWS_STEPS, ({ side, seat }) => {
    const [own, other] = [SIDE_NAMES[seat], SIDE_NAMES[1 - seat]];
    if (side.units[HERO].died) news = [`${own}'s ${side.hero} is slain`, TEAM_LIGHT[1 - seat]];
    if (side.units[TOWER].died) news = [`${other} destroys the tower`, TEAM_LIGHT[1 - seat]];
  });
  const standing = moment.sides.filter((side) => side.units[BASE].hp).map((side) => side.seat);
  if (standing.length === 1) news = [`${SIDE_NAMES[standing[0]]} wins`, TEAM_LIGHT[standing[0]]];
  else if (!standing.length || moment.scene.clock >= moment.rules.lastStep) news = ["A draw", CHALK];
  if (!news) return;
  box(pen, at.x - 135, at.y - 17, 270, 34, `${NIGHT}dd`, 17);
  write(pen, news[0], shifted(at, 0, 1), 17, news[1]);
}
