// A whole evaluation, as both the dashboard and a saved file show it. It never calls the server.
import type * as v1 from "maitre/v1";
import { figure } from "../charts/figure";
import { type Child, h } from "../dom";
import { count, datasetName, joined, localTime, sentenceCase, unique } from "../format";
import { card, disclosure, facts, heading, muted, notice, tiles } from "../ui/parts";
import { pluginList, recipeFacts } from "../ui/recipe";
import { table } from "../ui/table";
import { partName } from "./common";
import { hoursFigures } from "./hours";
import { Measurements, NEARBY } from "./measurements";
import { estimate, estimateCell, formatValue, interval, metric } from "./metrics";
import { tasteFigures } from "./taste";

/** Such as "Hours: the study paper" or "Taste: default; bias". */
export function describe(evaluation: v1.Evaluation): string {
  const { candidates } = new Measurements(evaluation);
  const names =
    candidates.length > 3 ? count(candidates.length, "candidate") : candidates.join("; ");
  const study = evaluation.study?.name;
  return `${sentenceCase(evaluation.task)}: ${study ? `the study ${study}` : names}`;
}

const BESIDE_HEADLINE: Record<string, string[]> = {
  error: [
    "times_exact",
    "times_within_30",
    "week_exact",
    "closed_recall",
    "closed_for_good_recall",
    "false_open",
  ],
  auc: ["log_loss", "top_quarter_precision"],
  recall_at_20: ["ndcg_at_20", "auc"],
};

/** Whether the leader's lists beat the baseline's by more than luck. */
function verdict(data: Measurements): Child {
  const [leader = ""] = data.leaders;
  const gain = data.one(leader, "recall_at_20_over_nearby");
  if (gain?.low === undefined || gain.high === undefined) return undefined;
  const reading =
    gain.low > 0 ? "beats" : gain.high < 0 ? "loses to" : "cannot be told by this test from";
  return notice(
    gain.low > 0 ? "good" : "warn",
    `${leader} ${reading} “${NEARBY}”: the gap in Recall@20, paired by user, is ${estimate(gain)}.`,
  );
}

function headlines(data: Measurements): Child {
  const [leader = ""] = data.leaders;
  const baseline = data.ranked(data.headline).find(data.isBaseline) ?? "";
  const others = BESIDE_HEADLINE[data.headline] ?? [];
  const tile = (name: string, label: string, candidate: string) =>
    data.all({ candidate, metric: name, slice: "all" }).map((measured) => ({
      label,
      value: formatValue(measured),
      note: interval(measured),
    }));
  const { label } = metric(data.headline);
  return tiles([
    ...tile(data.headline, `${label} of ${leader}`, leader),
    ...others.flatMap((name) => tile(name, metric(name).label, leader)),
    ...tile(data.headline, `Best baseline: ${baseline}`, baseline),
  ]);
}

/** Every measurement, a slice at a time. */
function everything({ measurements }: v1.Evaluation): HTMLElement {
  const place = (row: v1.Measurement) =>
    joined(
      [row.candidate, row.x !== undefined && `at ${row.x}`, row.fold > 0 && `fold ${row.fold}`],
      ", ",
    );
  const draw = (slice = "") => {
    const rows = measurements.filter((row) => row.slice === slice);
    const cells = new Map(rows.map((row) => [`${row.metric} ${place(row)}`, row]));
    const columns = unique(rows.map((row) => row.metric)).map((name) => ({
      title: metric(name).label,
      cell: (where: string) => estimateCell(cells.get(`${name} ${where}`)),
      numeric: true,
    }));
    const first = { title: "Method", cell: (where: string) => where };
    return { picture: table("Measurements", [first, ...columns], unique(rows.map(place))) };
  };
  const slices = unique(["all", ...measurements.map((row) => row.slice)]);
  return figure({
    title: "All measurements",
    caption: "Each with its 95% interval, and the restaurants, ratings or users that it rests on.",
    menus: [{ label: "Slice", options: slices.map((slice) => [slice, partName(slice)]) }],
    draw,
  });
}

export function report(evaluation: v1.Evaluation, ...actions: Child[]): Child {
  const data = new Measurements(evaluation);
  const figures = evaluation.task === "HOURS" ? hoursFigures(data) : tasteFigures(data);
  return [
    heading(
      `Evaluation ${evaluation.id}`,
      joined([describe(evaluation), datasetName(evaluation), localTime(evaluation.createTime)]),
      actions,
    ),
    headlines(data),
    verdict(data),
    muted(`${evaluation.protocol} Whiskers and ranges are 95% confidence intervals.`),
    h(
      "div",
      { class: "columns" },
      figures.map((each) => each && figure(each)),
    ),
    everything(evaluation),
    card(
      "How it was made",
      facts([
        ["Seed", String(evaluation.seed)],
        ["Plugins", pluginList(evaluation.plugins)],
      ]),
      h(
        "div",
        {},
        evaluation.candidates.map(({ name, recipe }) =>
          disclosure(name, () => recipeFacts(recipe)),
        ),
      ),
    ),
  ];
}
