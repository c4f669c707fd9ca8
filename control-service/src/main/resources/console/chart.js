// A line chart over time, in UTC.
import { html, useEffect, useRef } from "./vendor/standalone.module.js";
import uPlot from "./vendor/uPlot.esm.js";
import { count, short, time } from "./format.js";

/** Each can be seen on both the light and the dark background. */
export const COLOURS = ["#14a3a0", "#5b82e8", "#e0604f", "#c9920e", "#a06be0", "#57a63c", "#d8629f", "#8593a0"];

/** For each least step between ticks: their format, and what a tick adds that starts a year or a day. */
const TICKS = [
  [86_400_000, "{YYYY}-{MM}-{DD}"],
  [60_000, "{HH}:{mm}", "\n{YYYY}-{MM}-{DD}", null, "\n{MM}-{DD}", null, null, null, 1],
  [1000, "{HH}:{mm}:{ss}"],
  [1, "{ss}.{fff}"],
];

const shown = (value) => (value == null ? "–" : count(value));

function options(names, width) {
  const axis = { stroke: "#7d8b96", grid: { stroke: "#8593a026", width: 1 }, ticks: { show: false }, font: "12px Inter, system-ui, sans-serif" };
  return {
    width,
    height: 200,
    ms: 1,
    tzDate: (millis) => uPlot.tzDate(new Date(millis), "Etc/UTC"),
    scales: { y: { range: (chart, least, most) => uPlot.rangeNum(Math.min(0, least), most > 0 ? most : least < 0 ? 0 : 1, 0.1, true) } },
    axes: [{ ...axis, space: 90, values: TICKS }, { ...axis, values: (chart, ticks) => ticks.map(short) }],
    series: [
      { label: "UTC", value: (chart, millis) => time(new Date(millis ?? chart.data[0].at(-1)).toISOString()) },
      ...names.map((label, index) => ({
        label,
        stroke: COLOURS[index],
        fill: names.length === 1 ? `${COLOURS[index]}22` : undefined,
        width: 2,
        spanGaps: true,
        // Away from the pointer, the legend has the latest values.
        value: (chart, value, series, index) => shown(index === null ? chart.data[series].at(-1) : value),
      })),
    ],
  };
}

/** `data` is the times in rising order, and then the values of each name. */
export function Chart({ label, names, data }) {
  const box = useRef();
  const plot = useRef();
  useEffect(() => {
    const chart = new uPlot(options(names, box.current.clientWidth), data, box.current);
    const watcher = new ResizeObserver(([{ contentRect }]) => chart.setSize({ width: contentRect.width, height: chart.height }));
    watcher.observe(box.current);
    plot.current = chart;
    return () => {
      watcher.disconnect();
      chart.destroy();
    };
  }, [JSON.stringify(names)]);
  useEffect(() => plot.current.setData(data), [data]);
  return html`<div class="chart" role="img" aria-label=${label} ref=${box}></div>`;
}
