// What has just happened, fading: blows, casts, impacts and deaths, and the numbers and words they raise.

const [FLASH_STEPS, WORD_STEPS] = [4, 8];

// A unit that dies is no longer `unseen`, so the step before counts too.
function witnessed(moment, { seat, side, earlier }, slot) {
  const unit = side.units[slot];
  return unit && moment.shows(seat, unit.died ? (earlier.units[slot] ?? unit) : unit);
}

function drawFlashes(pen, moment) {
  forRecent(moment, FLASH_STEPS, (event) => {
    const { scene, side, seat, age } = event;
    const [share, skills] = [age / FLASH_STEPS, moment.sides[seat].skills];
    side.units.forEach((unit, slot) => {
      if (!witnessed(moment, event, slot)) return;
      const victim = scene.sides[1 - seat].units[unit.target];
      if (unit.attacked && victim && !isRanged(moment, { ...unit, seat, slot })) {
        faded(pen, 1 - age / 2, () => drawSlash(pen, unit, victim, slot === HERO ? 0.18 : 0.07));
      }
      if (unit.died) drawBlast(pen, unit, 2.2 * RADII[unit.kind], TEAM_LIGHT[seat], share);
    });
    side.shots.forEach((shot, index) => {
      const skill = skills[index];
      if (!shot || shot.steps || !moment.shows(seat, event.earlier.shots[index] ?? shot)) return;
      const radius = skill.form === "burst" ? skill.radius + moment.rules.body : shot.struck ? 1.1 : 0.4;
      drawBlast(pen, shot, radius, colourOfSkill(skill), share);
    });
    if (side.cast && witnessed(moment, event, HERO)) drawCast(pen, event, skills[side.cast.skill], share);
  });
}

function drawSlash(pen, unit, victim, width) {
  const [angle, reach] = [bearing(unit, victim), Math.max(0.5, distance(unit, victim))];
  ring(pen, unit, reach, width, CHALK, { from: angle - 0.4, to: angle + 0.4 });
}

function drawBlast(pen, at, radius, colour, share) {
  const reach = radius * (0.7 + 0.4 * share);
  faded(pen, 1 - share, () => {
    glow(pen, at, 1.2 * reach, `${colour}cc`);
    ring(pen, at, reach, 0.08, colour);
    for (let angle = 0.3; angle < TURN; angle += TURN / 8) {
      line(pen, toward(at, angle, 1.1 * reach), toward(at, angle, 1.35 * reach), 0.08, colour);
    }
  });
}

function drawCast(pen, { scene, side, earlier, seat }, skill, share) {
  const [hero, colour] = [side.units[HERO], colourOfSkill(skill)];
  const victim = scene.sides[1 - seat].units[side.cast.target];
  if (skill.form === "dash") {
    faded(pen, 0.45 * (1 - share), () => line(pen, earlier.units[HERO], hero, 1.1 * (1 - share), colour));
  } else if (skill.form === "strike" && victim) {
    faded(pen, 0.8 * (1 - share), () => line(pen, hero, victim, 0.22, colour));
    drawBlast(pen, victim, side.combo ? 2 : 1.3, colour, share);
  } else {
    faded(pen, 1 - share, () => ring(pen, hero, 1 + 0.6 * share, 0.1, colour));
  }
}

// `size` enlarges them when the camera is far away.
function drawWords(pen, moment, size) {
  forRecent(moment, WORD_STEPS, (event) => {
    const { side, earlier, seat, age } = event;
    const float = (text, at, height, colour, way = -1) => {
      const place = shifted(at, 0, way * 0.13 * age * size);
      const alpha = 2.5 * (1 - age / WORD_STEPS);
      faded(pen, alpha, () => write(pen, text, place, height * size, colour, { outlined: true }));
    };
    side.units.forEach((unit, slot) => {
      if (!witnessed(moment, event, slot) || !unit.hitByHero) return;
      if (slot === HERO && unit.harm) {
        const beside = shifted(unit, (seat ? 1 : -1) * (0.9 + 0.6 * size), 0.3);
        float(`−${unit.harm}`, beside, unit.harm > 120 ? 0.66 : 0.48, TEAM_LIGHT[seat]);
      } else if (unit.died && slot < TOWER) {
        float(`+${moment.rules.lastHitGold}`, shifted(unit, 0, -0.4), 0.5, GOLD);
      }
    });
    if (!witnessed(moment, event, HERO)) return;
    const below = (row) => shifted(side.units[HERO], 0, 1.3 + 0.55 * row * size);
    const skill = moment.sides[seat].skills[side.cast?.skill];
    // A newer cast's name takes the place of an older one.
    const since = Array.from({ length: Math.floor(age) }, (_, ago) => moment.sceneAt(moment.step - ago));
    const latest = !since.some((scene) => scene?.sides[seat].cast);
    if (skill && latest) float(skill.name, below(1), 0.46, colourOfSkill(skill), 1);
    if (side.combo) float("combo ×2", below(2), 0.56, GOLD, 1);
    else if (side.level > earlier.level) float(`level ${side.level}`, below(2), 0.46, CHALK, 1);
  });
}
