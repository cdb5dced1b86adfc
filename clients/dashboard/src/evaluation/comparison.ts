// Two evaluations of one task, side by side.
import type * as v1 from "maitre/v1";
import { drawBars } from "../charts/bars";
import { figure, type Figure, type Menu } from "../charts/figure";
import { drawLines } from "../charts/lines";
import { type Child, h } from "../dom";
import { datasetName, unique } from "../format";
import { badge, notice } from "../ui/parts";
import { table } from "../ui/table";
import { curve, metricMenu } from "./common";
import { HOUR_AXIS } from "./hours";
import { Measurements } from "./measurements";
import { axisOf, estimateCell, formatValue, isPaired, metric } from "./metrics";

type Pair<Item> = readonly [Item, Item];

/** The settings of a protocol that decide what is tested on. */
function split({ study }: v1.Evaluation): string {
  const { hours, taste } = study?.protocol ?? {};
  const settings = {
    ...hours,
    ...taste,
    tuningFolds: 0,
    trainingError: false,
    keepPredictions: false,
  };
  const given = Object.entries(settings).filter(([, value]) => value);
  return given.map(([name, value]) => `${name} ${value}`).join(", ") || "none";
}

/** A new dataset can reuse a deleted one's name and revisions, so only the id identifies it. */
function identity(id: string): string {
  return Number(id) === 0 ? "a deleted dataset" : `dataset id ${id}`;
}

function dataOf(evaluation: v1.Evaluation): string {
  const tested = evaluation.study?.protocol?.hours?.testDataset;
  const data = `${datasetName(evaluation)} (${identity(evaluation.datasetId)})`;
  return tested ? `${data}, tested on ${tested} (${identity(evaluation.testDatasetId)})` : data;
}

function hasKnownData({ datasetId, testDatasetId, study }: v1.Evaluation): boolean {
  const ids = study?.protocol?.hours?.testDataset ? [datasetId, testDatasetId] : [datasetId];
  return ids.every((id) => Number(id) !== 0);
}

function warning(a: v1.Evaluation, b: v1.Evaluation): Child {
  type Aspect = [title: string, of: (evaluation: v1.Evaluation) => string];
  const aspects: Aspect[] = [
    ["The data differ", dataOf],
    ["The protocols differ", (evaluation) => evaluation.protocol],
    ["The protocols' options differ", split],
  ];
  const found = aspects.filter(([, of]) => of(a) !== of(b));
  if (a.id !== b.id && dataOf(a) === dataOf(b) && !hasKnownData(a))
    found.unshift(["The data may differ", dataOf]);
  const differences = found.map(([title, of]) =>
    h(
      "li",
      {},
      title,
      [a, b].map((each) => h("small", {}, `Evaluation ${each.id}: ${of(each)}`)),
    ),
  );
  if (differences.length === 0)
    return notice("good", `Both have the same data and protocol. ${a.protocol}`);
  return notice(
    "warn",
    h(
      "strong",
      {},
      "These were not tested alike, so a gap may come from the test and not the method.",
    ),
    h("ul", {}, differences),
  );
}

const titleOf = (data: Measurements) => `Evaluation ${data.evaluation.id}`;

function sharedMetrics([a, b]: Pair<Measurements>): string[] {
  const theirs = b.distinct("metric", { slice: "all" });
  return a
    .distinct("metric", { slice: "all" })
    .filter((name) => theirs.includes(name) && !isPaired(name));
}

function candidateMenus(both: Pair<Measurements>): Menu[] {
  return both.map((data) => ({
    label: `From ${titleOf(data).toLowerCase()}`,
    options: data.leaders,
  }));
}

function reading(first: v1.Measurement, second: v1.Measurement): Child {
  const { better } = metric(first.metric);
  if (first.low === undefined || first.high === undefined) return undefined;
  if (second.low === undefined || second.high === undefined) return undefined;
  if (first.low <= second.high && second.low <= first.high) return badge("Intervals overlap");
  const direction = second.value > first.value ? "higher" : "lower";
  if (!better) return badge(`Second is ${direction}`);
  return direction === better ? badge("Second is better", "good") : badge("Second is worse", "bad");
}

function headToHead(both: Pair<Measurements>): Figure {
  const [a, b] = both;
  const draw = (one = "", other = "") => {
    const rows = sharedMetrics(both).flatMap((name) => {
      const [first, second] = [a.one(one, name), b.one(other, name)];
      return first && second ? [{ name, first, second, gap: second.value - first.value }] : [];
    });
    const picture = table<(typeof rows)[number]>(
      "Head to head",
      [
        { title: "Metric", cell: ({ name }) => metric(name).label },
        { title: `${titleOf(a)}: ${one}`, cell: ({ first }) => estimateCell(first), numeric: true },
        {
          title: `${titleOf(b)}: ${other}`,
          cell: ({ second }) => estimateCell(second),
          numeric: true,
        },
        {
          title: "Second less first",
          cell: ({ first, gap }) =>
            (gap > 0 ? "+" : "") + formatValue(first, gap).replace("%", " points"),
          numeric: true,
        },
        { title: "Reading", cell: ({ first, second }) => reading(first, second) },
      ],
      rows,
    );
    return { picture };
  };
  return {
    title: "Head to head",
    caption: "Overlap is a cautious test. For a paired one, put both candidates in one evaluation.",
    menus: candidateMenus(both),
    draw,
    wide: true,
  };
}

function allMethods(both: Pair<Measurements>): Figure {
  const names = sharedMetrics(both);
  return {
    title: "Methods compared",
    caption: "Every candidate and baseline of either, with 95% intervals.",
    menus: [metricMenu(names)],
    draw: (name = "") =>
      drawBars({
        rowTitle: "Method",
        rows: unique([
          ...both.flatMap((data) => data.leaders),
          ...both.flatMap((data) => data.ranked(name)),
        ]),
        axis: axisOf(name),
        series: both.map((data) => ({ name: titleOf(data), at: (row) => data.one(row, name) })),
      }),
  };
}

function errorByHour(both: Pair<Measurements>): Figure {
  return {
    title: "Error by hour",
    caption: "One candidate from each.",
    menus: candidateMenus(both),
    draw: (...chosen) =>
      drawLines({
        x: HOUR_AXIS,
        axis: axisOf("error"),
        lines: both.map((data, colour) => {
          const candidate = chosen[colour] ?? "";
          const points = curve(data, { candidate, slice: "by hour", metric: "error" });
          return { name: `${titleOf(data)}: ${candidate}`, colour, points };
        }),
      }),
  };
}

export function comparison(a: v1.Evaluation, b: v1.Evaluation): Child {
  if (a.task !== b.task)
    return notice("warn", "One is of hours and the other of taste, so they do not compare.");
  const both = [new Measurements(a), new Measurements(b)] as const;
  const figures = [
    headToHead(both),
    allMethods(both),
    ...(a.task === "HOURS" ? [errorByHour(both)] : []),
  ];
  return [warning(a, b), h("div", { class: "columns" }, figures.map(figure))];
}
