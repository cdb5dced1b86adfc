// The figures of an evaluation of hours.
import { drawBars } from "../charts/bars";
import type { Figure, Menu } from "../charts/figure";
import { drawLines, type Lines } from "../charts/lines";
import { h } from "../dom";
import { percent, unique } from "../format";
import { heatCell } from "../ui/parts";
import {
  curve,
  linesOf,
  methodsCompared,
  metricMenu,
  partName,
  partsOf,
  sweepFigure,
  sweptParameters,
  tuningFigure,
} from "./common";
import type { Measurements } from "./measurements";
import { axisOf, estimateCell, formatTick, metric } from "./metrics";

const RATES = ["error", "false_open"];

export const HOUR_AXIS: Lines["x"] = {
  title: "Hour of the day",
  format: (hour) => `${String(hour).padStart(2, "0")}:00`,
  discrete: true,
};

function candidateMenu(data: Measurements): Menu {
  const measured = data.distinct("candidate", { sliceKind: "CONFUSION" });
  return { label: "Method", options: unique([...data.leaders, ...measured]) };
}

/** What a diner would notice, which a small error can hide. */
const DINERS_METRICS = [
  "times_exact",
  "times_within_30",
  "week_exact",
  "closed_recall",
  "closed_precision",
  "closed_for_good_recall",
];

function daysRight(data: Measurements): Figure | undefined {
  const judged = data.ranked("times_exact");
  const candidates = data.leaders.filter((name) => judged.includes(name));
  if (candidates.length === 0) return undefined;
  const metrics = new Map(DINERS_METRICS.map((name) => [metric(name).label, name]));
  return {
    title: "Days, weeks and closures",
    caption:
      "A day that is listed as open is judged by its first opening and its last closing. Closures are places that have closed for good.",
    menus: [{ label: "Method", options: candidates }],
    draw: (candidate = "") =>
      drawBars({
        rowTitle: "Measure",
        rows: [...metrics.keys()],
        axis: "Share right or found",
        series: [candidate, ...judged.filter(data.isBaseline)].map((name) => ({
          name,
          at: (row) => data.one(name, metrics.get(row) ?? ""),
        })),
      }),
  };
}

function surestDays(data: Measurements): Figure | undefined {
  const slice = "by day probability";
  const measured = data.distinct("candidate", { slice });
  if (measured.length === 0) return undefined;
  return {
    title: "Showing only the surest days",
    caption:
      "A caller can withhold the days below a chance of being right. Fewer days are then shown, and more of them are right within 30 minutes.",
    menus: [{ label: "Method", options: data.leaders.filter((name) => measured.includes(name)) }],
    draw: (candidate = "") =>
      drawLines({
        x: { title: "Least chance for a day", format: (x) => percent(x), discrete: true },
        axis: "Share of days",
        lines: ["days_printed", "printed_right"].map((name, colour) => ({
          name: metric(name).label,
          colour,
          points: curve(data, { candidate, slice, metric: name }),
        })),
      }),
  };
}

function errorByHour(data: Measurements): Figure {
  return {
    title: "Error by hour",
    caption: "Each hour of the day, over all seven days.",
    menus: [metricMenu(RATES)],
    draw: (name = "") =>
      drawLines({
        x: HOUR_AXIS,
        axis: axisOf(name),
        lines: linesOf(data, (candidate) =>
          curve(data, { candidate, slice: "by hour", metric: name }),
        ),
      }),
  };
}

function confusionMatrix(data: Measurements): Figure {
  const draw = (candidate = "") => {
    const cell = (name: string) => {
      const measured = data.one(candidate, name, "confusion");
      return heatCell(measured?.value ?? 0, estimateCell(measured));
    };
    const row = (title: string, ...names: string[]) =>
      h("tr", {}, h("th", { scope: "row" }, title), names.map(cell));
    const column = (title: string) => h("th", { scope: "col" }, title);
    return {
      picture: h(
        "table",
        { class: "confusion" },
        h("tr", {}, h("td"), column("Called closed"), column("Called open")),
        row("Listed closed", "true_closed", "false_open"),
        row("Listed open", "false_closed", "true_open"),
      ),
    };
  };
  return {
    title: "Confusion matrix",
    caption: "Shares of the hours that are listed as closed, and of those listed as open.",
    menus: [candidateMenu(data)],
    draw,
  };
}

/** Error against false-open, along a slice whose x is `labelTitle`. */
function tradeOff(data: Measurements, slice: string, labelTitle: string, caption: string): Figure {
  const points = (candidate: string) =>
    curve(data, { candidate, slice, metric: "error" }).flatMap(({ x, y }) =>
      data
        .all({ candidate, slice, metric: "false_open", x })
        .map((rate) => ({ x: rate.value, y, label: String(x) })),
    );
  return {
    title: `False-open trade-off, by ${labelTitle.toLowerCase()}`,
    caption,
    draw: () =>
      drawLines({
        x: { title: axisOf("false_open"), format: (x) => formatTick("SHARE", x) },
        axis: axisOf("error"),
        labelTitle,
        // A baseline's far larger range would squeeze the rest into a corner.
        lines: linesOf(data, points).map((line) =>
          data.isBaseline(line.name) ? { ...line, hidden: true } : line,
        ),
      }),
  };
}

function errorByPart(data: Measurements): Figure {
  const parts = new Map(partsOf(data).map((slice) => [partName(slice), slice]));
  return {
    title: "Where the errors fall",
    caption:
      "On parts of the held-out data. “Lacking hours” is the error to expect on the restaurants that list none. “Given Tuesday” is the error on the other six days once Tuesday is known.",
    menus: [candidateMenu(data), metricMenu(RATES)],
    draw: (candidate = "", name = "") =>
      drawBars({
        rowTitle: "Part",
        rows: [...parts.keys()],
        axis: axisOf(name),
        series: [
          { name: metric(name).label, at: (part) => data.one(candidate, name, parts.get(part)) },
        ],
      }),
  };
}

export function hoursFigures(data: Measurements): (Figure | undefined)[] {
  const sweeps = sweptParameters(data).map((parameter) =>
    parameter === "false_open_weight"
      ? tradeOff(
          data,
          `by ${parameter}`,
          "Weight",
          "Each point is a model that was trained with a closed hour weighing that many open ones.",
        )
      : sweepFigure(data, parameter, [["error", "training_error"], ["false_open"]]),
  );
  return [
    ...sweeps,
    methodsCompared(data, ["all", "tuesday"]),
    daysRight(data),
    surestDays(data),
    errorByHour(data),
    confusionMatrix(data),
    tradeOff(
      data,
      "by threshold",
      "Threshold",
      "Each point calls an hour open above that probability. Left of the lowest point, fewer false opens cost more errors.",
    ),
    errorByPart(data),
    tuningFigure(data),
  ];
}
