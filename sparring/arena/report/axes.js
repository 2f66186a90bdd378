// Round numbers for axes, and short ways to write them.
"use strict";

const TIME_UNITS = [["s", 1], ["min", 60], ["h", 3600], ["d", 86400]];

// About `count` round values between two bounds.
function ticks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * 1.4 >= rough);
  const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, number) => (first + number) * step);
}

function formatShort(value, digits = 3) {
  if (Math.abs(value) < 1e4 || Math.abs(value) >= 1e15) return formatNumber(value, digits);
  return value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: digits });
}

function timeUnit(seconds) {
  return TIME_UNITS.findLast(([, length]) => seconds >= 3 * length) ?? TIME_UNITS[0];
}

function formatTime(seconds) {
  const [unit, length] = timeUnit(seconds);
  return `${formatNumber(seconds / length, 3)} ${unit}`;
}

// For each horizontal axis: its [place, label] ticks up to `end`, and a place in words.
const AXES = {
  steps: {
    ticks: (end, count) => ticks([0, end], count).map((at) => [at, at ? formatShort(at) : "0 steps"]),
    describe: (steps) => `${formatNumber(steps)} steps`,
  },
  seconds: {
    ticks(end, count) {
      const [unit, length] = timeUnit(end);
      return ticks([0, end / length], count).map((time) => [time * length, `${formatNumber(time)} ${unit}`]);
    },
    describe: formatTime,
  },
};
