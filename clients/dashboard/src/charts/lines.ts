// Curves through measured points, each with its interval.
import type { ChartConfiguration } from "chart.js";
import type * as v1 from "maitre/v1";
import { h } from "../dom";
import { estimate, estimateCell, formatTick } from "../evaluation/metrics";
import { unique } from "../format";
import { checkbox } from "../ui/fields";
import { badge, disclosure } from "../ui/parts";
import { table } from "../ui/table";
import type { Drawing } from "./figure";
import { COMMON_OPTIONS, overlay, Plot, swatch, type Theme, whisker } from "./plot";

export interface Point {
  x: number;
  y: v1.Measurement;
  /** Text to write beside the point. */
  label?: string;
  /** A chosen point is drawn as a ring. */
  chosen?: boolean;
}

export interface Line {
  name: string;
  colour: number;
  points: Point[];
  dashed?: boolean;
  /** Hidden until the reader ticks it in the legend. */
  hidden?: boolean;
}

export interface Lines {
  x: {
    title: string;
    format: (x: number) => string;
    /** Whether only the values that were measured mean anything, as with a parameter's. */
    discrete?: boolean;
  };
  /** The title of the y axis. */
  axis: string;
  /** What the points' labels are. */
  labelTitle?: string;
  lines: Line[];
}

const HEIGHT = 300;

/** Values that span a wider ratio get a logarithmic axis. */
const WIDEST_LINEAR_RATIO = 25;

/** If more lines than this are hidden, their legend entries are collapsed. */
const MOST_SPARE_KEYS = 3;

/** Labels that are nearer than this, in pixels, would cover one another. */
const LABEL_SPACING = 24;

function configure(
  { x, axis, labelTitle }: Lines,
  lines: Line[],
  theme: Theme,
): ChartConfiguration {
  const points = lines.filter((line) => !line.hidden).flatMap((line) => line.points);
  const unit = lines[0]?.points[0]?.y.unit;
  const places = unique(points.map((point) => point.x)).sort((a, b) => a - b);
  const [least = 0, most = 0] = [places[0], places.at(-1)];
  const logarithmic = x.discrete && least > 0 && most / least > WIDEST_LINEAR_RATIO;
  const labelled = lines.find((line) => !line.hidden);
  let lastLabel = { x: 0, y: 0 };
  const marks = overlay(({ ctx, scales }, series, index, at) => {
    const line = lines[series];
    const point = line?.points[index];
    if (!line || !point || !scales.y) return;
    if (point.y.low !== undefined && point.y.high !== undefined) {
      const [low, high] = [
        scales.y.getPixelForValue(point.y.low),
        scales.y.getPixelForValue(point.y.high),
      ];
      whisker(ctx, `${theme.series(line.colour)}90`, [at.x, low], [at.x, high]);
    }
    const crowded = index > 0 && Math.hypot(at.x - lastLabel.x, at.y - lastLabel.y) < LABEL_SPACING;
    if (!point.label || line !== labelled || crowded) return;
    ctx.fillStyle = theme.text;
    ctx.fillText(point.label, at.x + 5, at.y - 7);
    lastLabel = at;
  });
  return {
    type: "scatter",
    data: {
      datasets: lines.map((line) => ({
        label: line.name,
        data: line.points.map((point) => ({ x: point.x, y: point.y.value })),
        hidden: line.hidden,
        showLine: true,
        clip: 10,
        borderColor: theme.series(line.colour),
        backgroundColor: theme.series(line.colour),
        borderWidth: 2,
        borderDash: line.dashed ? [5, 4] : [],
        pointRadius: line.points.map((point) => (point.chosen ? 6 : 2)),
        pointBackgroundColor: line.points.map((point) =>
          point.chosen ? theme.surface : theme.series(line.colour),
        ),
      })),
    },
    options: {
      ...COMMON_OPTIONS,
      interaction: { mode: "nearest", intersect: false },
      layout: { padding: { top: 12, right: 24 } },
      scales: {
        x: {
          type: logarithmic ? "logarithmic" : "linear",
          title: { display: true, text: logarithmic ? `${x.title} (log scale)` : x.title },
          ticks: {
            maxRotation: 0,
            autoSkipPadding: 12,
            callback: (value) => x.format(Number(value)),
          },
          ...(x.discrete && {
            min: least,
            max: most,
            afterBuildTicks: (scale) => (scale.ticks = places.map((value) => ({ value }))),
          }),
        },
        y: {
          title: { display: true, text: axis },
          suggestedMin: Math.min(...points.map(({ y }) => y.low ?? y.value)),
          suggestedMax: Math.max(...points.map(({ y }) => y.high ?? y.value)),
          ticks: { maxTicksLimit: 7, callback: (value) => formatTick(unit, Number(value)) },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          callbacks: {
            title: () => "",
            label: ({ dataset, datasetIndex, dataIndex }) => {
              const point = lines[datasetIndex]?.points[dataIndex];
              if (!point) return "";
              const where = `${x.title}: ${x.format(point.x)}`;
              const label = point.label ? [`${labelTitle}: ${point.label}`] : [];
              return [`${dataset.label}: ${estimate(point.y)}`, where, ...label];
            },
          },
        },
      },
    },
    plugins: [marks],
  };
}

export function drawLines(chart: Lines): Drawing {
  const lines = chart.lines.filter((line) => line.points.length > 0).map((line) => ({ ...line }));
  const description = `Line chart of ${chart.axis} by ${chart.x.title}`;
  const plot = new Plot(description, HEIGHT, (theme) => configure(chart, lines, theme));
  const key = (line: Line) =>
    checkbox([swatch(line.colour, line.dashed), line.name], {
      checked: !line.hidden,
      change: () => {
        line.hidden = !line.hidden;
        plot.draw();
      },
    });
  const legend = (some: Line[]) => h("div", { class: "legend" }, some.map(key));
  const hidden = lines.filter((line) => line.hidden);
  const keys =
    hidden.length > MOST_SPARE_KEYS
      ? [
          legend(lines.filter((line) => !line.hidden)),
          disclosure(`${hidden.length} more lines`, () => legend(hidden)),
        ]
      : legend(lines);
  const rows = lines.flatMap((line) => line.points.map((point) => ({ name: line.name, ...point })));
  type Row = (typeof rows)[number];
  const { labelTitle } = chart;
  return {
    picture: [keys, plot],
    table: () =>
      table<Row>(
        description,
        [
          {
            title: "Line",
            cell: (row) => [row.name, row.chosen && [" ", badge("chosen", "good")]],
          },
          ...(labelTitle
            ? [{ title: labelTitle, cell: (row: Row) => row.label, numeric: true }]
            : []),
          { title: chart.x.title, cell: (row) => chart.x.format(row.x), numeric: true },
          { title: chart.axis, cell: (row) => estimateCell(row.y), numeric: true },
        ],
        rows,
      ),
  };
}
