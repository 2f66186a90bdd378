// A run's league: its ratings, who beats whom, and its cycles.
"use strict";

const MOST_NUMBERED = 32; // With more members, the matrix has colours alone.

function leagueNode(run, title) {
  const league = run.league;
  const latest = { ...league.latest, steps: run.figures.steps_trained };
  const card = (heading, note, content) =>
    html(
      "div",
      { class: "card" },
      html("h3", {}, heading),
      html("p", { class: "faint note" }, note),
      html("div", { class: "scrolls" }, content),
    );
  const cycles = league.cycles.map(([a, b, c]) =>
    html("li", {}, `${a} beats ${b}, who beats ${c}, who beats ${a}`),
  );
  return html(
    "section",
    {},
    html("h2", { class: "heading" }, title),
    html(
      "div",
      { class: "league" },
      card(
        "Ratings",
        `Elo counts from ${league.anchor}. The score is the latest policy's, lately, against that player.`,
        ratingsTable(league, latest),
      ),
      card(
        "Win rates",
        "The row's score against the column in %, draws counting half. Pairs that have not met are blank.",
        matrixTable(league, latest),
      ),
      cycles.length > 0 &&
        card("Cycles", "No rating can put these in order.", html("ul", { class: "cycles" }, cycles)),
    ),
  );
}

function ratingsTable(league, latest) {
  const headings = ["Player", "Elo", "Steps", "Latest's score", "Episodes"];
  const rows = [latest, ...league.members].toSorted((a, b) => b.elo - a.elo).map((player) => {
    const cells = [
      formatNumber(Math.round(player.elo)),
      player.steps ? formatShort(player.steps) : "",
      player.recent_episodes ? formatShare(player.recent_points / player.recent_episodes, 0) : "",
      player === latest ? "" : describeRecentEpisodes(player),
    ];
    return playerRow(player, player === latest, cells.map((text) => html("td", {}, text)));
  });
  return table("ratings", headings, rows);
}

// Older results fade, so the score rests on fewer episodes than were played.
function describeRecentEpisodes(player) {
  const [recent, all] = [Math.round(player.recent_episodes), player.episodes];
  return recent < all ? `${formatShort(recent)} of ${formatShort(all)}` : formatShort(all);
}

function matrixTable(league, latest) {
  const members = league.members;
  const results = members.map((_, row) =>
    members.map((_, column) => [league.points[row][column], league.episodes[row][column]]),
  );
  results.push(members.map((member) => [member.recent_points, member.recent_episodes]));
  const players = [...members, latest];
  const rows = players.map((player, row) => {
    const cells = results[row].map((result, column) => matrixCell(result, row === column));
    return playerRow(player, player === latest, cells);
  });
  const headings = ["", ...members.map(({ name }) => html("span", { title: name }, name))];
  const node = table(members.length > MOST_NUMBERED ? "matrix dense" : "matrix", headings, rows);
  onHover(node, (event) => {
    if (event.target.tagName !== "TD") return hideTooltip();
    const [row, column] = [event.target.parentNode.sectionRowIndex, event.target.cellIndex - 1];
    if (row === column) return hideTooltip();
    const [points, episodes] = results[row][column];
    const count = `${formatNumber(Math.round(episodes))} ${players[row] === latest ? "recent " : ""}episodes`;
    showTooltip(
      event,
      html("p", {}, `${players[row].name} against ${members[column].name}`),
      episodes ? [html("b", {}, formatShare(points / episodes)), ` in ${count}`] : "not played yet",
    );
  });
  return node;
}

function matrixCell([points, episodes], isDiagonal) {
  if (!episodes) return html("td", { class: isDiagonal ? "" : "unplayed" });
  const lead = (2 * points) / episodes - 1;
  // Blue and orange, which people who confuse red and green can tell apart.
  const colour = `color-mix(in oklab, ${colourOf(lead > 0 ? 0 : 1)} ${80 * Math.abs(lead)}%, var(--page))`;
  return html("td", { style: `background: ${colour}` }, ((100 * points) / episodes).toFixed(0));
}

function playerRow(player, isLatest, cells) {
  const name = html("th", { scope: "row", title: player.name }, player.name);
  return html("tr", { class: isLatest ? "latest" : "" }, name, cells);
}

function table(kind, headings, rows) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  return html("table", { class: kind }, html("thead", {}, head), html("tbody", {}, rows));
}
