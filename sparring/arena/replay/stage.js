// Shows a frame's picture: an image, a scene that the game's script draws, or text.
"use strict";

const TERMINAL_COLOURS = ["gray", "#e5534b", "#2fb27c", "#c2a51c", "#3d82f0", "#d957a8", "#1fb0c8", "silver"];
const COARSE_WIDTH = 300; // Narrower images are pixel art, which smoothing would blur.

const stageImage = html("img", { alt: "The game at this step" });
const stageCanvas = html("canvas", { role: "img", "aria-label": "The game at this step" });
const { smooth = false, views = [], seatColours: ownColours = [] } = globalThis.drawScene ?? {};
const seatColours = DATA.seats.map(
  ({ name }, seat) => (ownColours instanceof Function ? ownColours(name) : ownColours[seat]) ?? colourOf(seat),
);
const frameOfStep = new Map(DATA.frames.map((frame) => [frame.step, frame]));
let shownView = views[0];
stageImage.onload = () => stageImage.classList.toggle("coarse", stageImage.naturalWidth < COARSE_WIDTH);

// `between` is how far play has got toward the next frame, from 0 to 1.
function showPicture(index, between = 0) {
  const shown = pictureNode(DATA.frames[index], between);
  if (byId("stage").firstChild !== shown) byId("stage").replaceChildren(shown);
}

function sceneAt(step) {
  return PICTURES[frameOfStep.get(step)?.picture]?.scene;
}

function pictureNode({ step, moves, picture: number }, between) {
  const picture = PICTURES[number];
  if ("text" in picture) return html("pre", {}, terminalText(picture.text));
  if ("image" in picture) return fill(stageImage, { src: picture.image }, []);
  try {
    stageCanvas.width += 0; // Setting it clears the canvas.
    const replay = { step, between, moves, sceneAt, view: shownView, width: byId("stage").clientWidth };
    drawScene(stageCanvas, picture.scene, seatColours, sceneAt(step - 1), replay);
    return stageCanvas;
  } catch (error) {
    return html("pre", {}, `The game's drawing failed: ${error}\n\n${JSON.stringify(picture.scene)}`);
  }
}

// Text games often mark the player by a terminal's colours alone.
function terminalText(text) {
  let colour = "inherit";
  let background = "none";
  return text.split(/(\x1b\[[\d;?]*[a-z])/i).map((part, number) => {
    if (number % 2 === 0) return html("span", { style: `color: ${colour}; background: ${background}` }, part);
    for (const code of part.endsWith("m") ? part.slice(2, -1).split(";").map(Number) : []) {
      if (code === 0 || code === 39) colour = "inherit";
      if (code === 0 || code === 49) background = "none";
      colour = TERMINAL_COLOURS[code - 30] ?? TERMINAL_COLOURS[code - 90] ?? colour;
      background = TERMINAL_COLOURS[code - 40] ?? TERMINAL_COLOURS[code - 100] ?? background;
    }
    return null;
  });
}
