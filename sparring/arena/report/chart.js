// A line chart, drawn at the size that it has on the screen so that its text stays readable.
"use strict";

const MARGIN = { top: 8, right: 18, bottom: 20 };
const LABEL_CHARACTER_WIDTH = 6.8;
const MOST_DOTS = 40; // A curve with more points is a plain line.

// All charts reach equally far, so that an evaluation that lags behind is seen to.
const ENDS = { steps: 1, seconds: 1 };
for (const curve of DATA.charts.flatMap((chart) => chart.curves)) {
  for (const axis in ENDS) ENDS[axis] = Math.max(ENDS[axis], (curve.bands?.[axis].places ?? curve[axis]).at(-1) ?? 0);
}

// Returns the figure, and a function that draws it against "steps" or "seconds". A chart's `strip` is a low
// second plot with a scale of its own.
function makeChart(chart) {
  const [main, strip] = [makePlot(chart, "plot"), chart.strip && makePlot(chart.strip, "plot strip")];
  const shown = [main, strip].filter((plot) => plot?.curves.length);
  const legend = main.curves.map((curve) => html("span", {}, legendMark(curve), curve.name));
  const caption = html(
    "figcaption",
    {},
    html("h3", {}, chart.title),
    html("p", { class: "faint" }, chart.note),
    main.named && html("p", { class: "legend" }, legend),
  );
  const draw = (axis) => {
    const frames = shown.map((plot) => {
      const lines = plot.curves.map((one) => ({ ...one, points: pointsOf(one, axis) }));
      const size = plot.node.getBoundingClientRect();
      // Few seeds give a band far wider than their curves lie apart, so it may leave the plot.
      const values = lines.flatMap((line) => line.bands?.[axis].extent ?? line.points.map(([, value]) => value));
      const levels = plot === strip ? stripLevels(values) : roundLevels(values, chart.bounds, size.height);
      return { lines, size, named: plot.named, ...levels };
    });
    // One margin for both plots, so that their horizontal axes agree.
    const labels = frames.flatMap((frame) => frame.levels).map((value) => formatShort(value, 10));
    const left = 8 + LABEL_CHARACTER_WIDTH * Math.max(3, ...labels.map((label) => label.length));
    frames.forEach((frame, number) => {
      shown[number].node.replaceChildren(drawPlot(frame, { ...AXES[axis], end: ENDS[axis] }, left));
    });
  };
  const below = shown.includes(strip) && [html("p", { class: "faint" }, chart.strip.title), strip.node];
  return { figure: html("figure", { class: "card chart" }, caption, main.node, below), draw };
}

function makePlot({ title, curves }, kind) {
  return {
    node: html("div", { class: kind, role: "img", "aria-label": title }),
    named: curves.length > 1,
    curves: curves
      .map((curve, number) => ({ ...curve, colour: colourOf(curve.colour ?? number) }))
      .filter((curve) => curve.runs),
  };
}

function legendMark({ colour, dashed }) {
  return dashed ? html("span", { class: "dashes", style: `color: ${colour}` }) : swatch(colour);
}

// The range of a vertical axis, and the values that are marked on it.
function roundLevels(values, bounds, height) {
  const [low, high] = extent(values);
  const range = bounds ?? [low - (high - low) / 20, high + (high - low) / 20];
  return { range, levels: ticks(range, height / 42) };
}

// A strip has room for its two ends. It reaches to 0, so that a fading weight is seen to vanish.
function stripLevels(values) {
  const range = values.some(Boolean) ? extent([0, ...values]) : [0, 1];
  return { range, levels: range.map((value) => Number(value.toPrecision(3))) };
}

// Each is [place, value], and for several seeds the reach of the interval and their number too.
function pointsOf(curve, axis) {
  const band = curve.bands?.[axis];
  if (!band) return standingPoints(curve[axis], curve.values);
  return band.places.map((place, number) => [place, band.values[number], band.reach[number], band.counts[number]]);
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

function drawPlot({ lines, size: { width, height }, named, range, levels }, axis, left) {
  const end = axis.end;
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const [x, y] = [scale([0, end], [left, right]), scale(range, [bottom, MARGIN.top])];
  const dot = ([place, value], colour, r) => svg("circle", { cx: x(place), cy: y(value), r, fill: colour });
  const path = ({ points, colour, dashed }) => {
    const solid = curve(points.map(([place, value]) => [x(place), y(value)]), colour);
    return dashed ? fill(solid, { "stroke-dasharray": "2 4" }, []) : solid;
  };
  const band = ({ points, colour }) => {
    const edge = (side) =>
      points.map(([place, value, reach]) => [x(place), Math.min(bottom, Math.max(MARGIN.top, y(value + side * reach)))]);
    return svg("polygon", { class: "band", fill: colour, points: [...edge(1), ...edge(-1).reverse()].join(" ") });
  };
  const marks = svg("g");
  const node = svg(
    "svg",
    { width, height },
    levels.map((value) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, formatShort(value, 10)),
    ]),
    axis.ticks(end, Math.max(2, width / 100)).map(([place, label]) => [
      svg("line", { class: "grid", x1: x(place), x2: x(place), y1: MARGIN.top, y2: bottom + 3 }),
      svg("text", { x: x(place), y: height - 4, "text-anchor": "middle" }, label),
    ]),
    lines.filter((line) => line.bands).map(band),
    // The first curve is the main one, so it lies on top.
    lines.toReversed().map((line) => [
      path(line),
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

function describePoint(line, axis, named) {
  const [place, value, reach, seeds] = line.point;
  const interval = line.bands && (seeds > 1 ? ` ± ${formatNumber(reach, 2)} over ${seeds} seeds` : " in one seed");
  const where = html("span", { class: "faint" }, ` at ${axis.describe(place)}`);
  const name = named && [legendMark(line), `${line.name}: `];
  return html("p", {}, name, html("b", {}, formatNumber(value)), interval, where);
}
