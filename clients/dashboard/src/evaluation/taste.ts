// The figures of an evaluation of tastes.
import { drawBars } from "../charts/bars";
import type { Figure, Menu } from "../charts/figure";
import {
  methodsCompared,
  metricMenu,
  partsOf,
  rankedBars,
  seriesOf,
  sweepFigure,
  sweptParameters,
  tuningFigure,
} from "./common";
import { type Key, type Measurements, NEARBY } from "./measurements";
import { axisOf } from "./metrics";

const GRID = "grid of ";

/** The rows of a grid that are not pipelines. */
const isWayToChoose = (row: string) => /^(best o[nf] |recommend everything$)/.test(row);

const GRID_VIEWS = [
  ["accuracy", "precision"],
  ["user_precision"],
  ["precision_gain"],
  ["auc"],
  ["log_loss"],
  ["coverage"],
];

/** The figures of the candidates that give each user a classifier of their own. */
function gridFigures(data: Measurements): Figure[] {
  const owners = data.distinct("subject", { sliceKind: "GRID" });
  const contests = data.distinct("subject", { sliceKind: "GRID", metric: "wins" });
  const ownerMenu = (options: string[]): Menu => ({ label: "Candidate", options });
  const bars = (slice: string, view: string, keep: (row: string) => boolean = () => true) => {
    const names = view.split(",");
    return drawBars({
      rowTitle: "Pipeline",
      rows: data.distinct("candidate", { slice }).filter(keep),
      axis: axisOf(...names),
      series: seriesOf(data, names, slice),
    });
  };
  const means: Figure = {
    title: "Mean per combination",
    caption: "Each combination of features and classifier, when every user gets that one.",
    menus: [ownerMenu(owners), metricMenu(GRID_VIEWS.flat(), GRID_VIEWS)],
    draw: (owner = "", view = "") => bars(GRID + owner, view, (row) => !isWayToChoose(row)),
  };
  if (contests.length === 0) return owners.length > 0 ? [means] : [];
  return [
    means,
    {
      title: "Each user's best",
      caption:
        "Each combination, on only the users for whom it is the most precise. Choosing on test data, " +
        "as the write-up does, flatters it.",
      menus: [
        ownerMenu(contests),
        {
          label: "Chosen on",
          options: [
            ["validation", "Validation data"],
            ["test", "Test data"],
          ],
        },
        metricMenu(GRID_VIEWS.flat(), GRID_VIEWS),
      ],
      draw: (owner = "", part = "", view = "") => bars(`winners on ${part} in ${owner}`, view),
    },
    {
      title: "Count of wins",
      caption:
        "The users for whom each combination is the most precise. A tie goes to the earlier.",
      menus: [ownerMenu(contests)],
      draw: (owner = "") =>
        drawBars({
          rowTitle: "Pipeline",
          rows: data.ranked("wins", GRID + owner),
          axis: "Users",
          series: seriesOf(data, ["wins", "wins_on_test"], GRID + owner),
        }),
    },
    {
      title: "Ways to choose",
      caption: "Over all users, when each gets the combination that is picked in this way.",
      menus: [
        ownerMenu(contests),
        metricMenu(GRID_VIEWS.flat(), [["user_precision"], ...GRID_VIEWS.slice(2)]),
      ],
      draw: (owner = "", view = "") => bars(GRID + owner, view, isWayToChoose),
    },
  ];
}

/** The candidates' lists beside the baseline's, for newcomers and for regulars. */
function byHistory(data: Measurements): Figure | undefined {
  const key: Key = { sliceKind: "HISTORY" };
  const sizes = data.distinct("subject", { ...key, candidate: NEARBY, metric: "recall_at_20" });
  if (sizes.length === 0) return undefined;
  return {
    title: "Newcomers and regulars",
    caption:
      "Users by their earlier reviews, where a restaurant with only events counts as one. " +
      "A gain is paired by user; if its interval leaves out 0, it is not luck.",
    menus: [metricMenu(["recall_at_20", "recall_at_20_over_nearby", "ndcg_at_20"])],
    draw: (name = "") =>
      drawBars({
        rowTitle: "Earlier reviews",
        rows: sizes,
        axis: axisOf(name),
        series: [...data.leaders, NEARBY]
          .filter((candidate) => data.one(candidate, name))
          .map((candidate) => ({
            name: candidate,
            at: (subject) => data.all({ ...key, candidate, subject, metric: name })[0],
          })),
      }),
  };
}

/** How well likes are predicted. It is left out if AUC is the headline, which shows that already. */
function liking(data: Measurements): Figure | undefined {
  if (data.headline === "auc" || data.ranked("auc").length === 0) return undefined;
  return {
    title: "Whether they will like it",
    caption: "How well the chances tell likes from other ratings, with baselines in grey.",
    menus: [metricMenu(["auc", "log_loss", "top_quarter_precision"])],
    draw: (name) => rankedBars(data, name),
  };
}

export function tasteFigures(data: Measurements): (Figure | undefined)[] {
  const verdicts = [["precision", "coverage"]];
  const scores = [["auc"], ["user_auc"], ["log_loss"], ["recall_at_20"], ["ndcg_at_20"]];
  scores.sort((a, b) => Number(b[0] === data.headline) - Number(a[0] === data.headline));
  const sweeps = sweptParameters(data).map((parameter) =>
    sweepFigure(
      data,
      parameter,
      parameter === "threshold" ? [...verdicts, ...scores] : [...scores, ...verdicts],
    ),
  );
  return [
    methodsCompared(data, partsOf(data)),
    byHistory(data),
    liking(data),
    ...sweeps,
    ...gridFigures(data),
    tuningFigure(data),
  ];
}
