// The part of a seat's card that shows its action, and a policy's probabilities.
"use strict";

const STRIP_OPTIONS = 7;
const STRIP_NAME_LENGTH = 3;

// From all of a seat's moves, a function that makes the nodes for one. Each choice has the same shape and
// height in every step, so that nothing jumps. One that is idle throughout gets no place.
function layOutChoices(moves) {
  const layouts = (moves[0] ?? []).map((first, place) => {
    const lists = moves.map((choices) => choices[place].options ?? []);
    const rows = lists.reduce((most, options) => Math.max(most, options.length), 0);
    const short = lists.every((options) => options.every(([name]) => name.length <= STRIP_NAME_LENGTH));
    const idle = moves.every((choices) => choices[place].idle);
    return { rows, idle, strip: first.element && short && rows <= STRIP_OPTIONS, named: moves[0].length > 1 };
  });
  return (choices) =>
    choices.flatMap((choice, place) => (layouts[place].idle ? [] : [choiceNode(choice, layouts[place])]));
}

function choiceNode(choice, { rows, strip, named }) {
  const unused = choice.unused && html("span", { class: "unused-mark" }, "unused");
  const label = html("span", {}, html("span", { class: "faint" }, choice.label, " "), unused);
  const more = choice.more && html("p", { class: "faint" }, `and ${formatNumber(choice.more)} more`);
  const kind = choice.unused ? "choice unused" : "choice";
  const spare = strip ? 0 : rows - (choice.options?.length ?? 0);
  const blanks = Array.from({ length: spare }, () => html("div", {}, "\u00a0"));
  if (!choice.options) {
    const taken = choice.numbers?.map((number) => formatNumber(number, 3)).join(", ") ?? choice.chosen;
    return html("div", { class: kind }, label, !unused && html("b", { class: "taken" }, taken), blanks, more);
  }
  const options = choice.options.map(([name, probability], number) => {
    const barred = typeof probability === "string";
    const mark = number === choice.chosen ? "taken" : barred ? probability : "";
    const [share, words] = barred ? [0, probability] : [probability || 0, formatShare(probability)];
    return (strip ? optionCell : optionRow)(`option ${mark}`, name, share, words);
  });
  if (strip) {
    return html("div", { class: `${kind} strip` }, label, html("div", { class: "cells" }, options), more);
  }
  return html("div", { class: kind }, named && label, options, blanks, more);
}

function optionRow(kind, name, share, words) {
  return html(
    "div",
    { class: kind },
    html("span", { class: "name", title: name }, name),
    html("span", { class: "bar", style: `width: ${100 * share}%` }),
    html("span", { class: "share" }, words),
  );
}

function optionCell(kind, name, share, words) {
  return html("div", { class: kind, style: `--share: ${share}`, title: words }, name);
}
