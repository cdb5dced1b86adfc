// The figures of an evaluation of hours.
import { drawBars } from "../charts/bars";
import type { Figure, Menu } from "../charts/figure";
import { drawLines, type Lines } from "../charts/lines";
import { h } from "../dom";
import { unique } from "../format";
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
      "On parts of the held-out data. “Lacking hours” is the error to expect on the restaurants that list none.",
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
