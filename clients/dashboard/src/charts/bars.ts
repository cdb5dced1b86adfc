// Horizontal bars, each with its interval and its value.
import type { ChartConfiguration } from "chart.js";
import type * as v1 from "maitre/v1";
import { h } from "../dom";
import { estimate, estimateCell, formatTick, formatValue } from "../evaluation/metrics";
import { table } from "../ui/table";
import type { Drawing } from "./figure";
import { COMMON_OPTIONS, NEUTRAL, overlay, Plot, swatch, type Theme, whisker } from "./plot";

export interface Bars {
  /** What the rows are, such as "Method". */
  rowTitle: string;
  rows: string[];
  /** The title of the axis of values. */
  axis: string;
  series: { name: string; at: (row: string) => v1.Measurement | undefined }[];
  /** Rows to draw in grey. */
  isNeutral?: (row: string) => boolean;
}

const LETTER_WIDTH = 7;

/** Breaks a label into at most two lines, which the tooltip and the table give in full. */
function wrap(label: string, letters: number): string[] {
  if (label.length <= letters) return [label];
  const space = Math.max(label.lastIndexOf(" ", letters), label.lastIndexOf("+", letters));
  const cut = space > 0 ? space : letters;
  const rest = label.slice(cut).trim();
  return [label.slice(0, cut), rest.length > letters ? `${rest.slice(0, letters - 1)}…` : rest];
}

function configure(bars: Bars, rows: string[], theme: Theme): ChartConfiguration {
  const values = bars.series.map((series) => rows.map(series.at));
  const drawn = values.flat().filter((each) => each !== undefined);
  const unit = drawn[0]?.unit;
  const ends = drawn.flatMap((each) => [each.low ?? 0, each.high ?? each.value]);
  const marks = overlay(({ ctx, scales }, series, index, { x, y }) => {
    const measured = values[series]?.[index];
    if (!measured || !scales.x) return;
    let end = Math.max(x, scales.x.getPixelForValue(0));
    if (measured.low !== undefined && measured.high !== undefined) {
      const high = scales.x.getPixelForValue(measured.high);
      whisker(ctx, theme.text, [scales.x.getPixelForValue(measured.low), y], [high, y]);
      end = Math.max(end, high);
    }
    ctx.fillStyle = theme.text;
    ctx.textBaseline = "middle";
    ctx.fillText(formatValue(measured), end + 5, y);
  });
  return {
    type: "bar",
    data: {
      labels: rows,
      datasets: bars.series.map(({ name }, i) => ({
        label: name,
        data: values[i]?.map((each) => each?.value ?? null) ?? [],
        backgroundColor: rows.map((row) => theme.series(bars.isNeutral?.(row) ? NEUTRAL : i)),
        borderRadius: 2,
        categoryPercentage: 0.75,
        maxBarThickness: 30,
        skipNull: true,
      })),
    },
    options: {
      ...COMMON_OPTIONS,
      indexAxis: "y",
      layout: { padding: { right: 44 } },
      scales: {
        x: {
          title: { display: true, text: bars.axis },
          suggestedMin: Math.min(0, ...ends),
          suggestedMax: Math.max(0, ...ends),
          ticks: {
            maxTicksLimit: 7,
            maxRotation: 0,
            precision: unit === "COUNT" ? 0 : undefined,
            callback: (value) => formatTick(unit, Number(value)),
          },
        },
        y: {
          grid: { display: false },
          ticks: {
            autoSkip: false,
            color: theme.text,
            font: { size: 11.5 },
            callback(_, index) {
              return wrap(rows[index] ?? "", Math.floor((0.42 * this.chart.width) / LETTER_WIDTH));
            },
          },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          callbacks: {
            label: ({ dataset, datasetIndex, dataIndex }) =>
              `${dataset.label}: ${estimate(values[datasetIndex]?.[dataIndex])}`,
          },
        },
      },
    },
    plugins: [marks],
  };
}

export function drawBars(bars: Bars): Drawing {
  const rows = bars.rows.filter((row) => bars.series.some((series) => series.at(row)));
  const height = 64 + rows.length * Math.max(30, 10 + 15 * bars.series.length);
  const description = `Bar chart of ${bars.axis} by ${bars.rowTitle}`;
  const keys = bars.series.map(({ name }, i) => h("span", {}, swatch(i), name));
  return {
    picture: [
      keys.length > 1 && h("div", { class: "legend" }, keys),
      new Plot(description, height, (theme) => configure(bars, rows, theme)),
    ],
    table: () =>
      table<string>(
        description,
        [
          { title: bars.rowTitle, cell: (row) => row },
          ...bars.series.map(({ name, at }) => ({
            title: name,
            cell: (row: string) => estimateCell(at(row)),
            numeric: true,
          })),
        ],
        rows,
      ),
  };
}
