// The game at one instant between two steps, and what the chosen view may see of it.

const [HERO, TOWER, BASE] = [0, 7, 8];
const SIDE_NAMES = ["Blue", "Red"];

function makeMoment(scene, replay) {
  const { step, between, sceneAt, moves } = replay;
  const next = (between && sceneAt(step + 1)) || scene;
  const viewer = VIEWS.indexOf(replay.view) - 1; // A seat, or -1 for both.
  const shows = (seat, thing) => viewer < 0 || seat === viewer || !thing.unseen;
  const rules = sceneAt(0).rules;
  const sides = scene.sides.map((side, seat) => {
    const later = next.sides[seat];
    const units = side.units.map((unit, slot) => {
      if (!unit) return null;
      const goal = unit.hp ? (later.units[slot] ?? unit) : unit; // A respawn is no walk.
      return { ...unit, ...mixPlaces(unit, goal, between), seat, slot, shown: shows(seat, unit) };
    });
    const turn = ((later.facing - side.facing + 1.5 * TURN) % TURN) - TURN / 2;
    return { ...side, ...rules.heroes[side.hero], seat, units, facing: side.facing + turn * between };
  });
  const units = sides.flatMap((side) => side.units).filter(Boolean);
  const time = step + between;
  return { scene, next, rules, sides, units, viewer, shows, moves, sceneAt, step, between, time };
}

function isRanged(moment, unit) {
  const { range } = unit.slot === HERO ? moment.sides[unit.seat] : moment.rules.kinds[unit.kind];
  return range > moment.rules.meleeRange;
}

// The enemy in a slot, if there is one.
function enemyOf(moment, seat, slot) {
  return moment.sides[1 - seat].units[slot];
}

// Calls `paint` for each side of the latest scenes, oldest first, with how many steps ago that was.
function forRecent(moment, steps, paint) {
  for (let step = moment.step - steps + 1; step <= moment.step; step++) {
    const [scene, before] = [moment.sceneAt(step), moment.sceneAt(step - 1)];
    if (!scene || !before) continue;
    const age = moment.time - step;
    scene.sides.forEach((side, seat) => paint({ scene, side, earlier: before.sides[seat], seat, age }));
  }
}
