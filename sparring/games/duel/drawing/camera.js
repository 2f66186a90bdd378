// Keeps the heroes in the picture. It depends on the step alone, so that seeking and playing agree.

const CAMERA_STEPS = 14; // It looks this far back and ahead, and so glides and arrives in time.
const CAMERA_MARGIN = { x: 7, y: 3.4 };
const CLOSEST_ZOOM = 36; // Pixels a unit.
const MAP_BORDER = 1.4;

// The centre and the zoom for a field of this size.
function aimCamera(moment, { width, height }) {
  const sum = { x: 0, y: 0, zoom: 0, weight: 0 };
  const [halfX, halfY] = [moment.rules.halfLength + MAP_BORDER, moment.rules.halfWidth + MAP_BORDER];
  for (let step = moment.step - CAMERA_STEPS; step <= moment.step + CAMERA_STEPS + 1; step++) {
    const scene = moment.sceneAt(step);
    if (!scene) continue;
    const weight = Math.max(0, 1 - ((step - moment.time) / CAMERA_STEPS) ** 2) ** 2;
    const places = worthWatching(moment, scene);
    const [across, down] = ["x", "y"].map((axis) => {
      const values = places.map((place) => place[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return { middle: (low + high) / 2, size: high - low + 2 * CAMERA_MARGIN[axis] };
    });
    const zoom = clamp(Math.min(width / across.size, height / down.size), width / (2 * halfX), CLOSEST_ZOOM);
    const wanted = { x: across.middle, y: down.middle, zoom, weight: 1 };
    for (const key in sum) sum[key] += weight * wanted[key];
  }
  const zoom = sum.zoom / sum.weight;
  const [freeX, freeY] = [halfX - width / zoom / 2, halfY - height / zoom / 2].map((by) => Math.max(0, by));
  return { x: clamp(sum.x / sum.weight, -freeX, freeX), y: clamp(sum.y / sum.weight, -freeY, freeY), zoom };
}

// The living heroes that the view shows, or else where the dead ones fell.
function worthWatching(moment, scene) {
  const heroes = scene.sides.map((side) => side.units[HERO]);
  const living = heroes.filter((hero, seat) => hero.hp && moment.shows(seat, hero));
  return living.length ? living : heroes.filter((hero) => !hero.hp);
}
