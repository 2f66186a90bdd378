// What the scripts of replays and reports share.
"use strict";

const PALETTE = ["#3d82f0", "#ee8a2b", "#2fb27c", "#d957a8", "#9673e8", "#1fb0c8", "#c2a51c", "#e5534b"];

function colourOf(number) {
  return PALETTE[number] ?? `hsl(${(number * 137.5) % 360} 55% 55%)`;
}

function byId(id) {
  return document.getElementById(id);
}

// Strings among the children become text, never markup. Those that are false, null or undefined are left out.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function swatch(colour) {
  return html("span", { class: "swatch", style: `background: ${colour}` });
}

function formatNumber(value, digits = 4) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e12)) return Number(value.toPrecision(digits)).toExponential();
  const style = size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return (value === 0 ? 0 : value).toLocaleString("en-US", style); // Not "-0".
}

function formatShare(share, decimals = 1) {
  return Number.isFinite(share) ? `${(100 * share).toFixed(decimals)}%` : "–";
}

// The least and the greatest of some finite values, moved apart if they are equal.
function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const margin = high - low > 1e-9 * Math.abs(high) ? 0 : Math.abs(high) / 10 || 1;
  return [low - margin, high + margin];
}

// A function that maps one interval onto another.
function scale([low, high], [start, end]) {
  return (value) => start + ((value - low) / (high - low)) * (end - start);
}

// Through [x, y] points. It starts with a stroke of no length, so that a single point shows as a dot.
function curve(points, colour) {
  const places = points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  return svg("path", { class: "curve", stroke: colour, d: `M${places[0]}L${places.join("L")}` });
}
