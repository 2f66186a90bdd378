// A line chart, drawn at the size that it has on the screen so that its text stays readable.
"use strict";

const MARGIN = { top: 8, right: 18, bottom: 20 };
const LABEL_CHARACTER_WIDTH = 6.8;
const MOST_DOTS = 40; // A curve with more points is a plain line.

// All charts reach equally far, so that an evaluation that lags behind is seen to.
const ENDS = { steps: 1, seconds: 1 };
for (const curve of DATA.charts.flatMap((chart) => chart.curves)) {
  for (const axis in ENDS) ENDS[axis] = Math.max(ENDS[axis], curve[axis].at(-1) ?? 0);
}

// Returns the figure, and a function that draws it against "steps" or "seconds".
function makeChart(chart) {
  const curves = chart.curves
    .map((curve, number) => ({ ...curve, colour: colourOf(number) }))
    .filter((curve) => curve.values.length);
  const named = chart.curves.length > 1;
  const legend = curves.map((curve) => html("span", {}, swatch(curve.colour), curve.name));
  const plot = html("div", { class: "plot", role: "img", "aria-label": chart.title });
  const caption = html(
    "figcaption",
    {},
    html("h3", {}, chart.title),
    html("p", { class: "faint" }, chart.note),
    named && html("p", { class: "legend" }, legend),
  );
  const draw = (axis) => {
    const lines = curves.map((curve) => ({ ...curve, points: standingPoints(curve[axis], curve.values) }));
    const size = plot.getBoundingClientRect();
    plot.replaceChildren(drawPlot(lines, { ...AXES[axis], end: ENDS[axis] }, chart.bounds, size, named));
  };
  return { figure: html("figure", { class: "card chart" }, caption, plot), draw };
}

// After a crash the steps fall back to a checkpoint's. This leaves out what was undone.
function standingPoints(places, values) {
  const points = [];
  places.forEach((place, number) => {
    while (points.length && points.at(-1)[0] > place) points.pop();
    points.push([place, values[number]]);
  });
  return points;
}

function drawPlot(lines, axis, bounds, { width, height }, named) {
  const points = lines.flatMap((line) => line.points);
  const end = axis.end;
  const [low, high] = extent(points.map(([, value]) => value));
  const range = bounds ?? [low - (high - low) / 20, high + (high - low) / 20];
  const levels = ticks(range, height / 42).map((value) => [value, formatShort(value, 10)]);
  const left = 8 + LABEL_CHARACTER_WIDTH * Math.max(3, ...levels.map(([, label]) => label.length));
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const [x, y] = [scale([0, end], [left, right]), scale(range, [bottom, MARGIN.top])];
  const dot = ([place, value], colour, r) => svg("circle", { cx: x(place), cy: y(value), r, fill: colour });
  const marks = svg("g");
  const node = svg(
    "svg",
    { width, height },
    levels.map(([value, label]) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    axis.ticks(end, Math.max(2, width / 100)).map(([place, label]) => [
      svg("line", { class: "grid", x1: x(place), x2: x(place), y1: MARGIN.top, y2: bottom + 3 }),
      svg("text", { x: x(place), y: height - 4, "text-anchor": "middle" }, label),
    ]),
    // The first curve is the main one, so it lies on top.
    lines.toReversed().map((line) => [
      curve(line.points.map(([place, value]) => [x(place), y(value)]), line.colour),
      line.points.length <= MOST_DOTS && line.points.map((point) => dot(point, line.colour, 2.3)),
    ]),
    marks,
  );
  const hover = (event) => {
    const pointer = scale([left, right], [0, end])(event.clientX - node.getBoundingClientRect().left);
    const found = lines.map((line) => ({ ...line, point: nearest(line.points, pointer) }));
    marks.replaceChildren(...found.map(({ point, colour }) => dot(point, colour, 4)));
    showTooltip(event, found.map((line) => describePoint(line, axis, named)));
  };
  onHover(node, hover, () => marks.replaceChildren());
  return node;
}

function nearest(points, place) {
  const distance = (point) => Math.abs(point[0] - place);
  return points.reduce((best, point) => (distance(point) <= distance(best) ? point : best));
}

function describePoint({ name, colour, point: [place, value] }, axis, named) {
  const where = html("span", { class: "faint" }, ` at ${axis.describe(place)}`);
  return html("p", {}, named && [swatch(colour), `${name}: `], html("b", {}, formatNumber(value)), where);
}
