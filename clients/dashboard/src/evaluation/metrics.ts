// What each metric is called, and how its values are written. docs/evaluation.md defines them.
import type * as v1 from "maitre/v1";
import { type Child, h } from "../dom";
import { count, percent, sentenceCase } from "../format";

export type Unit = "share" | "number" | "count";

export interface Axis {
  title: string;
  unit: Unit;
}

interface Metric {
  label: string;
  unit: Unit;
  /** What an axis says of the unit. */
  measure?: string;
  better?: "lower" | "higher";
}

const share = (label: string, better?: Metric["better"], measure = "%"): Metric => ({
  label,
  unit: "share",
  measure,
  better,
});
const score = (label: string): Metric => ({ label, unit: "number", better: "higher" });
const tally = (label: string): Metric => ({ label, unit: "count" });

const METRICS = new Map<string, Metric>([
  ["error", share("Error", "lower", "% of hours")],
  ["training_error", share("Training error", "lower", "% of hours")],
  ["false_open", share("False-open", "lower", "% of closed hours")],
  ["false_closed", share("False-closed", "lower")],
  ["true_open", share("True-open", "higher")],
  ["true_closed", share("True-closed", "higher")],
  ["exact_day", share("Exact days", "higher", "% of days")],
  ["calibration_error", share("Calibration error", "lower")],
  ["calibration_gap", share("Calibration gap", undefined, "points")],
  ["log_loss", { label: "Log loss", unit: "number", measure: "nats", better: "lower" }],
  ["auc", score("AUC")],
  ["user_auc", score("AUC within a user")],
  ["recall_at_20", score("Recall@20")],
  ["ndcg_at_20", score("NDCG@20")],
  ["ndcg_shortfall", { label: "One less NDCG@20", unit: "number", better: "lower" }],
  ["accuracy", share("Accuracy", "higher")],
  ["precision", share("Precision", "higher")],
  ["coverage", share("Coverage")],
  ["user_precision", share("Precision per user", "higher")],
  ["precision_gain", share("Precision gain", "higher", "points")],
  ["top_quarter_precision", share("Top-quarter precision", "higher")],
  ["equal_coverage_precision", share("Precision at equal coverage", "higher")],
  ["wins", tally("Wins on validation data")],
  ["wins_on_test", tally("Wins on test data")],
  ["never_wins", tally("Never wins")],
  ["shortlisted", tally("Shortlisted")],
  ["chosen", tally("Chosen")],
  ["end_of_data", tally("End of the data")],
]);

const PAIRED = /_(over_first|over_nearby|difference)$/;

export function isPaired(name: string): boolean {
  return PAIRED.test(name);
}

/** A label inside a sentence. "AUC" keeps its capitals. */
export function lowered(label: string): string {
  return label.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
}

export function metric(name: string): Metric {
  if (!isPaired(name)) return METRICS.get(name) ?? { label: sentenceCase(name), unit: "number" };
  const plain = metric(name.replace(PAIRED, ""));
  const label = lowered(plain.label);
  const isNearby = name.endsWith("_over_nearby");
  return { ...plain, label: isNearby ? `Gain in ${label} over nearby` : `Paired gap in ${label}` };
}

/** Such as "Accuracy and precision". */
export function labelOf(names: readonly string[]): string {
  const labels = names.map((name) => metric(name).label);
  return labels.map((label, i) => (i > 0 ? lowered(label) : label)).join(" and ");
}

/** An axis for metrics of one unit. */
export function axisOf(...names: string[]): Axis {
  const { unit, measure } = metric(names[0] ?? "");
  return { title: labelOf(names) + (measure ? ` (${measure})` : ""), unit };
}

export function formatValue(name: string, value: number): string {
  const { unit } = metric(name);
  if (unit === "count") return count(value);
  return unit === "share" ? percent(value, 1) : value.toFixed(3);
}

export function formatTick(unit: Unit, value: number): string {
  const short = (number: number) => count(Number(number.toFixed(unit === "share" ? 1 : 4)));
  return unit === "share" ? `${short(100 * value)}%` : short(value);
}

/** Such as "9.1% to 10.4%". Empty if it has none. */
export function interval({ metric: name, low, high }: v1.Measurement): string {
  if (low === undefined || high === undefined) return "";
  return `${formatValue(name, low)} to ${formatValue(name, high)}`;
}

export function estimate(measured: v1.Measurement | undefined): string {
  if (!measured) return "not measured";
  const range = interval(measured);
  return formatValue(measured.metric, measured.value) + (range && ` (${range})`);
}

/** A value over its interval and the size of its sample. */
export function estimateCell(measured: v1.Measurement | undefined): Child {
  if (!measured) return "–";
  const range = interval(measured);
  return [
    formatValue(measured.metric, measured.value),
    h("small", {}, `${range && `${range}, `}n\u00a0=\u00a0${count(measured.n)}`),
  ];
}
