// Heroes, minions and buildings, with their bars and statuses.

// As drawn. Heroes are larger than they are to skillshots, to stand out from the wave.
const RADII = { hero: 0.78, melee: 0.42, ranged: 0.36, tower: 1.1, base: 1.6 };
const [STEEL, WOOD, FROST, ARCANE] = ["#d5dde8", "#c99552", "#8fe6ff", "#e08bff"];

// Each within a circle of radius 1, and upright.
const EMBLEMS = {
  knight(pen) {
    shape(pen, "M-.52 .5V-.12A.52 .55 0 0 1 .52-.12V.5L0 .72Z", STEEL, NIGHT);
    shape(pen, "M-.34-.02H.34M0-.02V.42", null, NIGHT, 0.16);
    shape(pen, "M0-.45V-.82", null, GOLD, 0.2);
  },
  mage(pen) {
    disc(pen, { x: 0, y: 0.36 }, 0.36, "#f3d2b0");
    shape(pen, "M-.72 .3L-.38 .1L.12-.85L.4 .1L.72 .3Z", "#b678f5", NIGHT);
    disc(pen, { x: 0.03, y: -0.1 }, 0.12, GOLD);
  },
  ranger(pen) {
    shape(pen, "M0-.8Q.7-.25 .6 .55Q0 .8-.6 .55Q-.7-.25 0-.8Z", "#58c878", NIGHT);
    shape(pen, "M0-.28Q.4 .05 .32 .42Q0 .55-.32 .42Q-.4 .05 0-.28Z", NIGHT);
    for (const x of [-0.14, 0.14]) disc(pen, { x, y: 0.18 }, 0.07, GOLD);
  },
};

// Each held by a hero who faces right.
const WEAPONS = {
  knight(pen) {
    shape(pen, "M.85 .38H1.85L2.1 .5L1.85 .62H.85Z", STEEL, NIGHT);
    shape(pen, "M.95 .24V.76", null, GOLD, 0.14);
  },
  mage(pen) {
    shape(pen, "M.5 .75L1.45 .35", null, WOOD, 0.15);
    glow(pen, { x: 1.5, y: 0.33 }, 0.6, ARCANE);
    disc(pen, { x: 1.5, y: 0.33 }, 0.2, CHALK);
  },
  ranger(pen) {
    shape(pen, "M.95-.8V.8M.9 0H1.85", null, CHALK, 0.06);
    shape(pen, "M.95-.8Q1.95 0 .95 .8", null, WOOD, 0.17);
  },
};

function drawPortrait(pen, hero, seat) {
  disc(pen, ORIGIN, 1, TEAM_DARK[seat]);
  within(pen, { size: 0.95 }, () => EMBLEMS[hero](pen));
  ring(pen, ORIGIN, 1, 0.16, TEAM[seat]);
}

function drawFigures(pen, moment) {
  const layer = (unit) => (unit.slot >= TOWER || !unit.hp ? 0 : unit.slot === HERO ? 2 : 1);
  const shown = moment.units.filter((unit) => unit.shown);
  for (const unit of shown.sort((a, b) => layer(a) - layer(b) || a.y - b.y)) {
    const paint = unit.slot === HERO ? drawHero : unit.slot < TOWER ? drawMinion : drawBuilding;
    // A hero whom the enemy cannot see is a little ghostly.
    const alpha = unit.slot === HERO && unit.unseen ? 0.7 : 1;
    within(pen, { at: unit, size: RADII[unit.kind], alpha }, () => {
      if (unit.hp) disc(pen, { x: 0.1, y: 0.22 }, 1.08, "#00000055");
      paint(pen, unit, moment);
      if (unit.hp && unit.harm) faded(pen, 0.3 * (1 - moment.between), () => disc(pen, ORIGIN, 1, CHALK));
    });
    if (unit.hp) for (const status of unit.statuses ?? []) STATUS_MARKS[status]?.(pen, unit, moment.time);
  }
}

function drawHero(pen, unit, moment) {
  const { hero, facing, respawn } = moment.sides[unit.seat];
  if (!unit.hp) {
    shape(pen, "M-.7 .8V-.3A.7 .7 0 0 1 .7-.3V.8Z", "#78818d", TEAM[unit.seat], 0.14);
    write(pen, secondsOf(respawn, moment.rules), { x: 0, y: 0.1 }, 0.8, CHALK, { outlined: true });
    return;
  }
  const lunge = unit.attacked ? 0.3 * (1 - moment.between) : 0;
  within(pen, { at: toward(ORIGIN, facing, lunge), angle: facing }, () => WEAPONS[hero](pen));
  drawPortrait(pen, hero, unit.seat);
}

function drawMinion(pen, unit, moment) {
  if (!unit.hp) return;
  const victim = enemyOf(moment, unit.seat, unit.target);
  within(pen, { angle: victim ? bearing(unit, victim) : unit.seat * Math.PI }, () => {
    if (unit.kind === "melee") {
      shape(pen, `M.6 .45H${unit.attacked ? 2.2 : 1.7}`, null, STEEL, 0.3);
      shape(pen, polygon(6, () => 1.05), TEAM[unit.seat], TEAM_DARK[unit.seat], 0.2);
    } else {
      shape(pen, "M1.4 0L-.9 1.05L-.45 0L-.9-1.05Z", TEAM[unit.seat], TEAM_DARK[unit.seat], 0.2);
    }
    disc(pen, { x: 0.15, y: 0 }, 0.32, TEAM_LIGHT[unit.seat]);
  });
}

function drawBuilding(pen, unit, moment) {
  if (!unit.hp) {
    disc(pen, ORIGIN, 1, "#00000044");
    for (let stone = 0; stone < 8; stone++) {
      const rubble = { at: toward(ORIGIN, stone * 2.4, 0.3 + stone / 12), angle: stone, size: 0.25 };
      within(pen, rubble, () => shape(pen, polygon(5, () => 1), "#59616c", "#2d333c", 0.2));
    }
    return;
  }
  const corners = unit.slot === TOWER ? 8 : 6;
  shape(pen, polygon(corners, () => 1), "#707a88", "#2d333c");
  shape(pen, polygon(corners, () => 0.74), TEAM_DARK[unit.seat], "#2d333c", 0.05);
  for (let corner = 0.5; corner < corners; corner++) {
    disc(pen, toward(ORIGIN, (TURN * corner) / corners, 0.9), 0.15, "#a3adba");
  }
  glow(pen, ORIGIN, 0.85 + 0.08 * Math.sin(moment.time / 3), TEAM[unit.seat]);
  if (unit.slot === TOWER) disc(pen, ORIGIN, 0.3, TEAM_LIGHT[unit.seat]);
  else shape(pen, "M0-.6L.36 0L0 .6L-.36 0Z", TEAM_LIGHT[unit.seat], CHALK, 0.04);
}

const STATUS_MARKS = {
  stunned(pen, unit, time) {
    const star = polygon(10, (corner) => (corner % 2 ? 0.1 : 0.26));
    for (let number = 0; number < 3; number++) {
      const at = toward(unit, time * 0.7 + (TURN * number) / 3, RADII[unit.kind] + 0.1);
      within(pen, { at }, () => shape(pen, star, GOLD, NIGHT, 0.03));
    }
  },
  slowed: (pen, unit) => ring(pen, unit, RADII[unit.kind] + 0.2, 0.12, FROST, { dashes: [0.05, 0.22] }),
  marked(pen, unit, time) {
    const diamond = polygon(4, () => RADII[unit.kind] * 1.4 + 0.2);
    within(pen, { at: unit, angle: time / 6 }, () => shape(pen, diamond, null, ARCANE, 0.09));
  },
  empowered: (pen, unit) => ring(pen, unit, RADII[unit.kind] + 0.14, 0.1, "#ffab3d"),
};

// `size` enlarges a hero's bar when the camera is far away.
function drawBars(pen, moment, size) {
  const living = moment.units.filter((unit) => unit.shown && unit.hp);
  for (const unit of living.sort((a, b) => b.slot - a.slot)) {
    const at = shifted(unit, 0, -RADII[unit.kind] - 0.3);
    if (unit.slot === HERO) {
      const apart = shifted(at, barShift(moment, unit, size), 0);
      within(pen, { at: apart, size }, () => drawHeroBar(pen, unit, moment));
    } else if (unit.slot < TOWER) drawHealth(pen, unit, at, 1, 0.13);
    else drawHealth(pen, unit, shifted(at, 0, -0.1), 2.6, 0.24);
  }
}

// At close quarters the heroes' bars make way for each other, each to its own side.
function barShift(moment, hero, size) {
  const rival = enemyOf(moment, hero.seat, HERO);
  if (!rival.hp || !rival.shown) return 0;
  const overlap = Math.max(0, 2.8 * size - Math.abs(hero.x - rival.x));
  const level = clamp(2 - Math.abs(hero.y - rival.y) / (0.6 * size), 0, 1);
  return (Math.sign(hero.x - rival.x) || 2 * hero.seat - 1) * level * (overlap / 2);
}

// What the last step took shows in white.
function drawHealth(pen, { hp, maxHp, harm = 0, seat }, { x, y }, width, height) {
  box(pen, x - width / 2 - 0.04, y - 0.04, width + 0.08, height + 0.08, NIGHT, 0.05);
  box(pen, x - width / 2, y, width * Math.min(1, (hp + harm) / maxHp), height, CHALK);
  box(pen, x - width / 2, y, (width * hp) / maxHp, height, TEAM[seat]);
}

function drawHeroBar(pen, unit, moment) {
  const side = moment.sides[unit.seat];
  box(pen, -1.36, -0.55, 2.72, 0.55, NIGHT, 0.1);
  write(pen, side.level, { x: -1.07, y: -0.25 }, 0.4, CHALK);
  drawHealth(pen, unit, { x: 0.25, y: -0.48 }, 2.06, 0.26);
  for (let hp = 100; hp < unit.hp; hp += 100) {
    box(pen, -0.78 + (2.06 * hp) / unit.maxHp, -0.48, 0.03, 0.16, NIGHT);
  }
  box(pen, -0.78, -0.17, (2.06 * side.mana) / moment.rules.maxMana, 0.1, MANA);
  const words = [...(unit.statuses ?? []), ...(unit.unseen ? ["unseen"] : [])].join(" · ");
  write(pen, words, { x: 0, y: -0.82 }, 0.36, CHALK, { outlined: true });
}

function secondsOf(steps, rules) {
  return Math.ceil(steps / rules.stepsPerSecond);
}
