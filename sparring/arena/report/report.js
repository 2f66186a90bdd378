// Puts the report together: summaries, curves, leagues and settings.
"use strict";

const FIGURES = {
  eval_score: ["Evaluation score", (score) => score.toFixed(3)],
  elo: ["Elo", (elo) => formatNumber(Math.round(elo))],
  return_mean: ["Return", formatNumber],
  steps_trained: ["Steps", formatShort],
  episodes: ["Episodes", formatShort],
  elapsed_s: ["Time", formatTime],
  steps_per_s: ["Steps per second", formatShort],
};
// By a trend's direction: -1, 0 or 1.
const LATELY = { "-1": "falling", 0: "no clear change", 1: "rising" };
const TONES = { "-1": "bad", 0: "", 1: "good" };

const runs = DATA.runs;
const several = runs.length > 1;

function summaryNode(run) {
  const { headline, direction, trends } = run.verdict;
  const figures = Object.entries(FIGURES)
    .filter(([key]) => key in run.figures)
    .map(([key, [label, format]]) => definition(label, format(run.figures[key])));
  return html(
    "article",
    { class: "card summary" },
    several && html("h2", {}, swatch(colourOf(run.colour)), run.name),
    html("p", { class: "faint" }, `${run.game} · ${run.state}`),
    html("p", { class: `headline ${TONES[direction]}` }, headline),
    trends.map(({ measure, first, last, lately }) => {
      const change = `from ${formatNumber(first, 3)} to ${formatNumber(last, 3)}`;
      return html("p", {}, `${measure} went ${change}; ${LATELY[lately]} over the last third.`);
    }),
    figures.length ? html("dl", { class: "figures" }, figures) : html("p", {}, "It has no metrics yet."),
    run.changes.map(({ steps_trained: steps, settings }) =>
      html("p", { class: "faint change" }, `Set at ${formatShort(steps)} steps: ${settings.join(" ")}`),
    ),
    run.failure !== "" && html("pre", { class: "failure bad" }, run.failure),
  );
}

function definition(term, text, kind = "") {
  return html("div", { class: kind }, html("dt", {}, term), html("dd", {}, text));
}

function addCharts() {
  const grids = new Map([["Strength", byId("strength")]]);
  const charts = DATA.charts.map((chart) => {
    if (!grids.has(chart.section)) {
      grids.set(chart.section, html("div", { class: "charts", "data-section": chart.section }));
      const heading = html("h2", { class: "heading" }, chart.section);
      byId("other-curves").append(html("section", {}, heading, grids.get(chart.section)));
    }
    const made = makeChart(chart);
    grids.get(chart.section).append(made.figure);
    return made;
  });
  let chosenAxis = "steps";
  const drawAll = () => {
    for (const axis in AXES) byId(`by-${axis}`).classList.toggle("chosen", axis === chosenAxis);
    for (const chart of charts) chart.draw(chosenAxis);
  };
  for (const axis in AXES) {
    byId(`by-${axis}`).onclick = () => {
      chosenAxis = axis;
      drawAll();
    };
  }
  byId("bands").hidden = !DATA.charts.some((chart) => chart.curves.some((curve) => curve.bands));
  byId("curves").hidden = !charts.length;
  drawAll();
  new ResizeObserver(drawAll).observe(byId("other-curves"));
}

// Those that differ between the runs come first, side by side.
function addSettings() {
  const settings = runs.map((run) => new Map(run.settings));
  const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? "–"));
  const [differing, shared] = [[], []];
  for (const key of new Set(settings.flatMap((own) => [...own.keys()]))) {
    const texts = settings.map((own) => asText(own.get(key)));
    const cells = texts.map((text) => html("td", {}, text));
    if (new Set(texts).size === 1) shared.push(definition(key, texts[0], "row"));
    else differing.push(html("tr", {}, html("th", { scope: "row" }, key), cells));
  }
  const headings = ["Differing", ...runs.map((run) => [swatch(colourOf(run.colour)), run.name])];
  fill(byId("settings"), {}, [
    differing.length > 0 && html("div", { class: "scrolls" }, table("", headings, differing)),
    html("dl", {}, shared),
  ]);
}

byId("title").textContent = several ? `${runs.length} runs` : runs[0].name;
byId("summaries").append(...runs.map(summaryNode));
byId("leagues").append(...DATA.crossPlay.map(crossPlayNode));
for (const run of runs.filter((each) => each.league)) {
  byId("leagues").append(leagueNode(run, several ? `League of ${run.name}` : "League"));
}
addSettings();
addCharts();
