// The runs' latest policies against each other.
"use strict";

function crossPlayNode({ game, names, results, episodes, troubles }) {
  const rows = names.map((name, row) => {
    const cells = results[row].map((result, column) => matrixCell(result ? [result[0], 1] : [], row === column));
    return playerRow({ name }, false, cells);
  });
  const matrix = table("matrix", ["", ...names.map((name) => html("span", { title: name }, name))], rows);
  onHover(matrix, (event) => {
    const [row, column] = [event.target.parentNode.sectionRowIndex, event.target.cellIndex - 1];
    const result = event.target.tagName === "TD" && results[row][column];
    if (!result) return hideTooltip();
    const [score, low, high] = result.map((share) => formatShare(share));
    const pairing = html("p", {}, `${names[row]} against ${names[column]}`);
    showTooltip(event, pairing, html("b", {}, score), `, 95% interval ${low} to ${high}`);
  });
  const note = `The row's score against the column in %, from ${formatNumber(episodes)} episodes of their latest policies.`;
  return html(
    "section",
    { class: "crossplay" },
    html("h2", { class: "heading" }, `Cross-play in ${game}`),
    html(
      "div",
      { class: "card" },
      html("p", { class: "faint" }, note),
      troubles.map((trouble) => html("p", { class: "bad" }, `Not played: ${trouble}`)),
      html("div", { class: "scrolls" }, matrix),
    ),
  );
}
