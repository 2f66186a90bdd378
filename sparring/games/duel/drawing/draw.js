// Draws a position of the duel for a replay. The scripts of this folder share one scope.

const VIEWS = ["Everything", "Blue's view", "Red's view"];
const NARROW_BELOW = 560; // CSS pixels.
const READABLE_ZOOM = 30; // From farther away, bars and words keep their size on the screen.

// In pixels. `panels` are top left corners, and `minimap` a centre.
const WIDE = {
  width: 960,
  height: 612,
  field: { width: 960, height: 460 },
  panels: [{ x: 0, y: 502 }, { x: 590, y: 502 }],
  minimap: { at: { x: 480, y: 555 }, size: 3.4 },
};
const NARROW = {
  width: 370,
  height: 624,
  field: { width: 370, height: 290 },
  panels: [{ x: 0, y: 404 }, { x: 0, y: 512 }],
  minimap: { at: { x: 185, y: 368 }, size: 3.8 },
};

function draw(canvas, scene, seatColours, before, replay) {
  const layout = replay.width < NARROW_BELOW ? NARROW : WIDE;
  const sharpness = clamp((replay.width * devicePixelRatio) / layout.width, 0.5, 3);
  canvas.width = Math.round(layout.width * sharpness);
  canvas.height = Math.round(layout.height * sharpness);
  const pen = Object.assign(canvas.getContext("2d"), { lineCap: "round", lineJoin: "round" });
  pen.scale(sharpness, sharpness);
  const moment = makeMoment(scene, replay);
  const camera = aimCamera(moment, layout.field);
  box(pen, 0, 0, layout.width, layout.height, NIGHT, 8);
  within(pen, { at: { x: 0, y: SCORE_HEIGHT } }, () => drawField(pen, moment, camera, layout.field));
  drawScore(pen, moment, layout.width);
  drawNews(pen, moment, { x: layout.width / 2, y: SCORE_HEIGHT + 28 });
  for (const side of moment.sides) {
    within(pen, { at: layout.panels[side.seat] }, () => drawPanel(pen, side, moment.rules));
  }
  const [across, down] = [layout.field.width / camera.zoom, layout.field.height / camera.zoom];
  const frame = [camera.x - across / 2, camera.y - down / 2, across, down];
  within(pen, layout.minimap, () => drawMinimap(pen, moment, frame));
}

draw.smooth = true;
draw.views = VIEWS;
draw.seatColours = TEAM;

function drawField(pen, moment, camera, { width, height }) {
  box(pen, 0, 0, width, height, FOREST);
  pen.clip();
  pen.translate(width / 2, height / 2);
  pen.scale(camera.zoom, camera.zoom);
  pen.translate(-camera.x, -camera.y);
  const [size, looks] = [clamp(READABLE_ZOOM / camera.zoom, 1, 3), attentionOf(moment)];
  drawGround(pen, moment);
  drawRanges(pen, moment);
  drawFog(pen, moment);
  drawWarnings(pen, moment);
  drawAttention(pen, looks);
  drawFigures(pen, moment);
  drawFlashes(pen, moment);
  drawMissiles(pen, moment);
  drawShots(pen, moment);
  drawBars(pen, moment, size);
  drawTargets(pen, looks, size);
  drawWords(pen, moment, size);
}
