// What is in flight: attacks, skillshots, and bursts that are yet to go off.

const SKILL_COLOURS = {
  bash: "#ffd257",
  charge: "#ffab3d",
  execute: "#ff7a8a",
  spark: "#e08bff",
  meteor: "#ff8a3d",
  detonate: "#ff7ad9",
  volley: "#8fe6ff",
  roll: "#8be89a",
  snipe: "#fff08a",
};
const MISSILE_RADII = { hero: 0.17, ranged: 0.1, tower: 0.3, base: 0.3 };

const colourOfSkill = (skill) => SKILL_COLOURS[skill.name] ?? "#ffffff";

// Calls `paint` with each side's skills that are on their way, or set out before the next step.
function forShots(moment, paint) {
  for (const side of moment.sides) {
    side.skills.forEach((skill, index) => {
      const [now, later] = [side.shots[index], moment.next.sides[side.seat].shots[index]];
      const flying = now?.steps > 0;
      if (!(flying || (moment.between && later)) || !moment.shows(side.seat, flying ? now : later)) return;
      const start = flying ? now : skill.form === "burst" ? later : moment.scene.sides[side.seat].units[HERO];
      const steps = (flying ? now.steps : later.steps + 1) - moment.between;
      const at = mixPlaces(start, later ?? now, moment.between);
      paint({ ...at, angle: (later ?? now).angle, steps }, skill, side.seat);
    });
  }
}

// On the ground: where a burst will land, and the path that a shot has left.
function drawWarnings(pen, moment) {
  forShots(moment, (shot, skill, seat) => {
    const reach = skill.radius + moment.rules.body;
    if (skill.form === "burst") {
      faded(pen, 0.2, () => disc(pen, shot, reach, TEAM[seat]));
      const grown = clamp(1 - shot.steps / skill.delay, 0, 1);
      faded(pen, 0.5, () => disc(pen, shot, reach * grown, colourOfSkill(skill)));
      ring(pen, shot, reach, 0.09, TEAM[seat]);
    } else {
      const end = toward(shot, shot.angle, shot.steps * skill.speed);
      faded(pen, 0.2, () => line(pen, shot, end, 2 * skill.radius, TEAM[seat]));
    }
  });
}

function drawShots(pen, moment) {
  forShots(moment, (shot, skill) => {
    const falling = skill.form === "burst";
    const [colour, angle] = [colourOfSkill(skill), falling ? 1.2 : shot.angle];
    within(pen, { at: falling ? toward(shot, angle, -1.1 * shot.steps) : shot, angle }, () => {
      glow(pen, ORIGIN, 1, `${colour}bb`);
      faded(pen, 0.55, () => shape(pen, "M0-.28L-1.9 0L0 .28Z", colour));
      if (falling || skill.name === "spark") disc(pen, ORIGIN, falling ? 0.42 : 0.27, "#fff5ea");
      else shape(pen, "M.55 0L-.2 .36L0 .06H-1V-.06H0L-.2-.36Z", CHALK);
    });
  });
}

function drawMissiles(pen, moment) {
  for (const unit of moment.units.filter((each) => each.shown && isRanged(moment, each))) {
    const later = moment.next.sides[unit.seat].units[unit.slot];
    const leaving = moment.between > 0 && later?.attacked;
    const victim = enemyOf(moment, unit.seat, leaving ? later.target : unit.missile?.target);
    if (!victim) continue;
    const start = leaving ? unit : unit.missile;
    const at = mixPlaces(start, later?.missile ?? victim, moment.between);
    const radius = MISSILE_RADII[unit.kind] ?? MISSILE_RADII.ranged;
    const tail = toward(at, bearing(victim, start), Math.min(6 * radius, distance(at, unit)));
    faded(pen, 0.7, () => line(pen, at, tail, 1.5 * radius, TEAM[unit.seat]));
    disc(pen, at, radius, TEAM_LIGHT[unit.seat]);
  }
}
