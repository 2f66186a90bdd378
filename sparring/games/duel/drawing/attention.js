// Where a policy looks: the probabilities of its `target` pointer, on the units in this step's slots.

const ATTENTION_COLOURS = ["#7df3ff", "#ffb0d8"];
const FIRST_SKILL = 3; // Among the buttons.
const [FAINTEST_SHOWN, FAINTEST_NAMED] = [0.02, 0.12];

// A bot has no probabilities, so only the target that it chose shows.
function attentionOf(moment) {
  return moment.sides.flatMap(({ seat, units, skills }) => {
    const { button, target: pointer } = moment.moves[seat]?.actions ?? {};
    if (!pointer || moment.viewer === 1 - seat) return [];
    // A dash reads no target, and its mask leaves the pointer no real choice.
    if (skills[button.chosen[0] - FIRST_SKILL]?.form === "dash") return [];
    const [hero, used, colour] = [units[HERO], pointer.used, ATTENTION_COLOURS[seat]];
    return moment.sides[1 - seat].units.flatMap((unit, slot) => {
      const share = pointer.probabilities?.[0][slot] ?? 0;
      const chosen = used && pointer.chosen[0] === slot;
      return unit && (chosen || share >= FAINTEST_SHOWN) ? [{ hero, unit, share, chosen, used, colour }] : [];
    });
  });
}

// Lines are dotted while the button takes no target.
function drawAttention(pen, looks) {
  for (const { hero, unit, share, used, colour } of looks.filter((look) => look.share >= FAINTEST_SHOWN)) {
    const [radius, strength] = [RADII[unit.kind] + 0.25, Math.sqrt(share)];
    const edge = toward(unit, bearing(unit, hero), radius);
    faded(pen, 0.15 + 0.7 * strength, () => {
      glow(pen, unit, radius + 0.3 + strength, colour);
      ring(pen, unit, radius, 0.03 + 0.1 * share, colour);
      line(pen, hero, edge, 0.04 + 0.12 * share, colour, used ? [] : [0.02, 0.28]);
    });
  }
}

// Over the figures: brackets around the target that was chosen, and the shares that have room.
function drawTargets(pen, looks, size) {
  const taken = [];
  for (const { unit, share, chosen, colour } of looks.toSorted((a, b) => b.share - a.share)) {
    const radius = RADII[unit.kind] + 0.42;
    for (let from = TURN / 16; chosen && from < TURN; from += TURN / 4) {
      ring(pen, unit, radius, 0.08, colour, { from, to: from + TURN / 8 });
    }
    const at = shifted(unit, 0, radius + 0.1 * size);
    const covers = (other) => Math.abs(other.x - at.x) < 1.6 * size && Math.abs(other.y - at.y) < 0.4 * size;
    if (share < FAINTEST_NAMED || taken.some(covers)) continue;
    taken.push(at);
    const number = unit.slot > HERO && unit.slot < TOWER ? `#${unit.slot} ` : "";
    write(pen, `${number}${Math.round(100 * share)}%`, at, 0.36 * size, colour, { outlined: true });
  }
}
