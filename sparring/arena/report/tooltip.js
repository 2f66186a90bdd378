// One box that follows the pointer, and stays on the screen.
"use strict";

const TOOLTIP_GAP = 14;

function showTooltip(event, ...content) {
  const tooltip = byId("tooltip");
  tooltip.replaceChildren(html("div", {}, content));
  tooltip.hidden = false;
  const place = (pointer, size, room) => {
    const [before, after] = [pointer - TOOLTIP_GAP - size, pointer + TOOLTIP_GAP];
    return `${after + size < room ? after : Math.max(0, before)}px`;
  };
  tooltip.style.left = place(event.clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
  tooltip.style.top = place(event.clientY, tooltip.offsetHeight, innerHeight);
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

// A finger leaves as soon as it lifts, so what it tapped stays until the page scrolls.
function onHover(node, enter, leave = () => {}) {
  node.onpointermove = node.onpointerdown = enter;
  node.onpointerleave = (event) => {
    leave();
    if (event.pointerType !== "touch") hideTooltip();
  };
}

addEventListener("scroll", hideTooltip);
