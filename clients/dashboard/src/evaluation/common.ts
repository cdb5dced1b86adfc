// The figures that both tasks have.
import type * as v1 from "maitre/v1";
import { type Bars, drawBars } from "../charts/bars";
import type { Figure, Menu } from "../charts/figure";
import { drawLines, type Line, type Point } from "../charts/lines";
import { NEUTRAL } from "../charts/plot";
import { count, unique } from "../format";
import type { Measurements } from "./measurements";
import { axisOf, isPaired, labelOf, lowered, metric } from "./metrics";

/** More lines than this start hidden. */
const MOST_SHOWN = 3;

/** More bars than this take the whole width of the page. */
const MOST_IN_HALF_WIDTH = 9;

/** What the parameters that the built-in studies vary are called: a title, and an axis. */
const PARAMETERS = new Map<string, [string, string]>([
  ["restaurants", ["Learning curve", "Restaurants learned from"]],
  ["chi2.k", ["Error against number of features", "Features kept by chi-square"]],
  ["words.ngrams", ["Error by length of phrase", "Most words in a phrase"]],
  ["min_reviews", ["Leaving out those with few reviews", "Fewest reviews"]],
  ["threshold", ["The threshold for recommending", "Share of good reviews that recommends"]],
]);

/** A menu of the views that were measured. A view is the metrics that share an axis. */
export function metricMenu(measured: string[], views: string[][]): Menu {
  const found = views.map((view) => view.filter((name) => measured.includes(name)));
  const options = found.filter((view) => view.length > 0);
  return { label: "Metric", options: options.map((view) => [view.join(), labelOf(view)]) };
}

/** A series of bars for each metric, whose rows are candidates. */
export function seriesOf(data: Measurements, names: string[], slice: string): Bars["series"] {
  return names.map((name) => ({
    name: metric(name).label,
    at: (candidate) => data.one(candidate, name, slice),
  }));
}

/** A line for each candidate or baseline with points, the best first. */
export function linesOf(data: Measurements, points: (candidate: string) => Point[]): Line[] {
  const names = unique([...data.leaders, ...data.distinct("candidate", { slice: "all" })]);
  return names
    .map((name) => ({ name, points: points(name) }))
    .filter((line) => line.points.length > 0)
    .map((line, i) =>
      data.isBaseline(line.name)
        ? { ...line, colour: NEUTRAL }
        : { ...line, colour: i, hidden: i >= MOST_SHOWN },
    );
}

/** A curve's points in the order of x, with the one that was chosen marked. */
export function curve(
  data: Measurements,
  key: Pick<v1.Measurement, "candidate" | "slice" | "metric"> & { fold?: number },
): Point[] {
  const chosen = data.all({ ...key, metric: "chosen" }).find((row) => row.value === 1);
  const points = data
    .all(key)
    .map((y) => ({ x: y.x ?? 0, y, chosen: !!chosen && chosen.x === y.x }));
  return points.sort((a, b) => a.x - b.x);
}

/** The slices that are parts of the test data, and not curves or tables of their own. */
export function partsOf(data: Measurements): string[] {
  const slices = data.distinct("slice", { metric: data.headline });
  return slices.filter((slice) => !/^(by|tuning|grid of|winners on) /.test(slice));
}

export function partName(slice: string): string {
  return slice === "all" ? "All held-out data" : slice.charAt(0).toUpperCase() + slice.slice(1);
}

export function methodsCompared(data: Measurements, parts: string[]): Figure {
  const names = data.distinct("metric", { slice: "all" });
  const views = parts.flatMap((slice) =>
    data
      .distinct("metric", { slice })
      .filter((name) => !isPaired(name) || slice === "all")
      .sort((a, b) => Number(b === data.headline) - Number(a === data.headline))
      .map((name): [string, string] => [
        `${name},${slice}`,
        metric(name).label + (slice === "all" ? "" : `, ${slice}`),
      ]),
  );
  return {
    title: "Methods compared",
    caption:
      "On the same held-out data, the best first, with baselines in grey." +
      (names.some(isPaired)
        ? ` A paired gap is to ${data.candidates[0]}; if its interval leaves out 0, the two differ.`
        : ""),
    wide: data.distinct("candidate", { slice: "all" }).length > MOST_IN_HALF_WIDTH,
    menus: [{ label: "Metric", options: views }],
    draw: (view = "") => {
      const [name = "", slice = ""] = view.split(",");
      return drawBars({
        rowTitle: "Method",
        rows: data.ranked(name, slice),
        axis: axisOf(name),
        series: seriesOf(data, [name], slice),
        isNeutral: data.isBaseline,
      });
    },
  };
}

/** The parameters whose values were each measured on the test data. */
export function sweptParameters(data: Measurements): string[] {
  const sweeps = data.evaluation.study?.sweeps ?? [];
  const curves = sweeps.filter(
    ({ method }) => method === "CURVE" || method === "METHOD_UNSPECIFIED",
  );
  return unique(curves.map((sweep) => sweep.parameter));
}

function parameterAxis(parameter: string) {
  return {
    title: PARAMETERS.get(parameter)?.[1] ?? parameter,
    format: (x: number) => count(x),
    discrete: true,
  };
}

/** A curve if the values are all numbers, and else bars. */
export function sweepFigure(data: Measurements, parameter: string, views: string[][]): Figure {
  const slice = `by ${parameter}`;
  const rows = data.all({}).filter((row) => row.slice.split("=")[0] === slice);
  const valueOf = (row: v1.Measurement) => String(row.x ?? row.slice.slice(slice.length + 1));
  const asBars = (names: string[]) =>
    drawBars({
      rowTitle: parameter,
      rows: unique(rows.map(valueOf)),
      axis: axisOf(...names),
      series: unique(rows.map((row) => row.candidate)).flatMap((candidate) =>
        names.map((name) => ({
          name: `${candidate}: ${lowered(metric(name).label)}`,
          at: (value: string) =>
            rows.find(
              (row) => row.candidate === candidate && row.metric === name && valueOf(row) === value,
            ),
        })),
      ),
    });
  const asLines = (names: string[]) =>
    drawLines({
      x: parameterAxis(parameter),
      axis: axisOf(...names),
      lines: names.flatMap((name, i) =>
        linesOf(data, (candidate) => curve(data, { candidate, slice, metric: name })).map(
          (line) => ({
            ...line,
            name: names.length > 1 ? `${line.name}: ${lowered(metric(name).label)}` : line.name,
            points: line.points.map((point) => ({ ...point, chosen: point.chosen && i === 0 })),
            dashed: i > 0,
          }),
        ),
      ),
    });
  const draw = rows.every((row) => row.x !== undefined) ? asLines : asBars;
  return {
    title: PARAMETERS.get(parameter)?.[0] ?? `By ${parameter}`,
    caption:
      `Each value of ${parameter}, measured on the held-out data.` +
      (rows.some((row) => row.metric === "training_error")
        ? " Training error is on the data that was learned from."
        : "") +
      (rows.some((row) => row.metric === "end_of_data")
        ? " The curve ends with the data, short of the largest value that was asked for."
        : "") +
      (rows.some((row) => row.metric === "chosen")
        ? " The one chosen, with a ring, is the first within a standard error of the best."
        : ""),
    menus: [
      metricMenu(
        rows.map((row) => row.metric),
        views,
      ),
    ],
    draw: (view = "") => draw(view.split(",")),
  };
}

/** What tuning saw, inside the training part. */
export function tuningFigure(data: Measurements): Figure | undefined {
  const rows = data.evaluation.measurements.filter((row) => row.slice.startsWith("tuning "));
  const loss = rows[0]?.metric;
  if (!loss) return undefined;
  const curves = unique(rows.filter((row) => row.x !== undefined).map((row) => row.slice));
  const others = unique(rows.filter((row) => row.x === undefined).map((row) => row.slice));
  const named = (slice: string) => slice.slice("tuning ".length);
  const asBars = (fold: number) => {
    const find = (candidate: string, slice: string, name: string) =>
      data.all({ candidate, slice: `tuning ${slice}`, metric: name, fold })[0];
    const candidates = data.candidates.filter((candidate) =>
      others.some((slice) => find(candidate, named(slice), loss)),
    );
    return drawBars({
      rowTitle: "Choice",
      rows: others.map(named),
      axis: axisOf(loss),
      series: candidates.map((name) => ({ name, at: (row) => find(name, row, loss) })),
      isNeutral: (row) => !candidates.some((name) => find(name, row, "chosen")?.value),
    });
  };
  const parameters = curves.map((slice): [string, string] => [slice, named(slice)]);
  return {
    title: "Tuning",
    caption:
      "What each value scored inside the training part, which never sees test data. A ring marks " +
      "the value that was kept." +
      (others.length > 0
        ? " A grey bar is a choice that none kept; a feature block has the score from when it was last added or dropped."
        : ""),
    menus: [
      {
        label: "Parameter",
        options: others.length > 0 ? [...parameters, ["", "Other choices"]] : parameters,
      },
      { label: "Fold", options: unique(rows.map((row) => String(row.fold))) },
    ],
    draw: (slice = "", fold = "0") =>
      slice === ""
        ? asBars(Number(fold))
        : drawLines({
            x: parameterAxis(named(slice)),
            axis: axisOf(loss),
            lines: linesOf(data, (candidate) =>
              curve(data, { candidate, slice, metric: loss, fold: Number(fold) }),
            ),
          }),
  };
}
