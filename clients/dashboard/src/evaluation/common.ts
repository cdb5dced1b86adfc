// The figures that both tasks have.
import type * as v1 from "maitre/v1";
import { type Bars, drawBars } from "../charts/bars";
import type { Drawing, Figure, Menu } from "../charts/figure";
import { drawLines, type Line, type Point } from "../charts/lines";
import { NEUTRAL } from "../charts/plot";
import { count, joined, unique } from "../format";
import type { Key, Measurements } from "./measurements";
import { axisOf, isPaired, labelOf, lowered, metric } from "./metrics";

/** Only this many candidates' lines are shown at first. */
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

/** A menu of metrics. Each view is one entry: a group of metrics that are drawn on one axis. */
export function metricMenu(measured: string[], views = measured.map((name) => [name])): Menu {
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
export function curve(data: Measurements, key: Key): Point[] {
  const chosen = data.all({ ...key, metric: "chosen" }).find((row) => row.value === 1);
  const points = data
    .all(key)
    .map((y) => ({ x: y.x ?? 0, y, chosen: !!chosen && chosen.x === y.x }));
  return points.sort((a, b) => a.x - b.x);
}

/** The slices that are parts of the test data, and not curves or tables of their own. */
export function partsOf(data: Measurements): string[] {
  const kinds: v1.Measurement_SliceKind[] = ["WHOLE", "PART", "HISTORY"];
  const rows = data.all({ metric: data.headline }).filter((row) => kinds.includes(row.sliceKind));
  return unique(rows.map((row) => row.slice));
}

export function partName(slice: string): string {
  if (slice === "given tuesday") return "Given Tuesday";
  return slice === "all" ? "All held-out data" : slice.charAt(0).toUpperCase() + slice.slice(1);
}

/** A bar for each candidate and baseline, the best first. */
export function rankedBars(data: Measurements, name = "", slice = "all"): Drawing {
  return drawBars({
    rowTitle: "Method",
    rows: data.ranked(name, slice),
    axis: axisOf(name),
    series: seriesOf(data, [name], slice),
    isNeutral: data.isBaseline,
  });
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
    draw: (view = "") => rankedBars(data, ...view.split(",")),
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
  const key: Key = { sliceKind: "CURVE", subject: parameter };
  const rows = data.all(key);
  const measured = data.distinct("metric", key);
  const valueOf = (row: v1.Measurement) => String(row.x ?? row.setting);
  const asBars = (names: string[]) =>
    drawBars({
      rowTitle: parameter,
      rows: unique(rows.map(valueOf)),
      axis: axisOf(...names),
      series: unique(rows.map((row) => row.candidate)).flatMap((candidate) =>
        names.map((name) => ({
          name: `${candidate}: ${lowered(metric(name).label)}`,
          at: (value: string) =>
            data.all({ ...key, candidate, metric: name }).find((row) => valueOf(row) === value),
        })),
      ),
    });
  const asLines = (names: string[]) =>
    drawLines({
      x: parameterAxis(parameter),
      axis: axisOf(...names),
      lines: names.flatMap((name, i) =>
        linesOf(data, (candidate) => curve(data, { ...key, candidate, metric: name })).map(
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
      (measured.includes("training_error")
        ? " Training error is on the data that was learned from."
        : "") +
      (measured.includes("end_of_data")
        ? " The curve ends with the data, short of the largest value that was asked for."
        : "") +
      (measured.includes("chosen")
        ? " The one chosen, with a ring, is the first within a standard error of the best."
        : ""),
    menus: [metricMenu(measured, views)],
    draw: (view = "") => draw(view.split(",")),
  };
}

/** The loss of each value that tuning tried. Numbers make curves, and other choices make bars. */
export function tuningFigure(data: Measurements): Figure | undefined {
  const rows = data.evaluation.measurements.filter((row) => row.sliceKind === "TUNING");
  const loss = rows[0]?.metric;
  if (!loss) return undefined;
  const choiceOf = (row: v1.Measurement) => joined([row.subject, row.setting], "=");
  const parameters = unique(rows.filter((row) => row.x !== undefined).map((row) => row.subject));
  const others = unique(rows.filter((row) => row.x === undefined).map(choiceOf));
  const asBars = (key: Key) => {
    const find = (candidate: string, choice: string, name: string) =>
      data.all({ ...key, candidate, metric: name }).find((row) => choiceOf(row) === choice);
    const candidates = data.candidates.filter((name) =>
      others.some((row) => find(name, row, loss)),
    );
    return drawBars({
      rowTitle: "Choice",
      rows: others,
      axis: axisOf(loss),
      series: candidates.map((name) => ({ name, at: (row) => find(name, row, loss) })),
      isNeutral: (row) => !candidates.some((name) => find(name, row, "chosen")?.value),
    });
  };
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
    draw: (subject = "", fold = "0") => {
      const key: Key = { sliceKind: "TUNING", fold: Number(fold) };
      if (subject === "") return asBars(key);
      const lines = linesOf(data, (candidate) =>
        curve(data, { ...key, candidate, subject, metric: loss }),
      );
      return drawLines({ x: parameterAxis(subject), axis: axisOf(loss), lines });
    },
  };
}
