// What each metric is called, and how its values are written. docs/evaluation.md defines them.
import type * as v1 from "maitre/v1";
import { type Child, h } from "../dom";
import { count, percent, sentenceCase } from "../format";

interface Metric {
  label: string;
  /** What an axis adds to the label, such as "% of hours". */
  measure?: string;
  better?: "lower" | "higher";
}

const lower = (label: string, measure?: string): Metric => ({ label, measure, better: "lower" });
const higher = (label: string, measure?: string): Metric => ({ label, measure, better: "higher" });

/** A metric that is not listed here is labelled by its name. Its unit comes from the server. */
const METRICS = new Map<string, Metric>([
  ["error", lower("Error", "% of hours")],
  ["training_error", lower("Training error", "% of hours")],
  ["false_open", lower("False-open", "% of closed hours")],
  ["false_closed", lower("False-closed")],
  ["true_open", higher("True-open")],
  ["true_closed", higher("True-closed")],
  ["exact_day", higher("Days with no wrong hour", "% of days")],
  ["times_exact", higher("Days exact", "% of open days")],
  ["times_within_30", higher("Days within 30 minutes", "% of open days")],
  ["week_exact", higher("Weeks exact", "% of restaurants")],
  ["openings_off_the_hour", higher("Openings off the hour found")],
  ["closed_recall", higher("Closed days found", "% of closed days")],
  ["closed_precision", higher("Precision of closed days")],
  ["closed_f1", higher("F1 of closed days")],
  ["day_calibration_error", lower("Calibration error of days")],
  ["opening_in_range", { label: "Openings in their 80% range" }],
  ["closing_in_range", { label: "Closings in their 80% range" }],
  ["printable_days", higher("Days printable at 80% right", "% of days")],
  ["days_printed", { label: "Days shown" }],
  ["printed_right", higher("Right among those shown")],
  ["closed_for_good_recall", higher("Closures found at 85% precision")],
  ["likely_closed_precision", higher("Precision of likely closures")],
  ["calibration_error", lower("Calibration error")],
  ["calibration_gap", { label: "Calibration gap", measure: "points" }],
  ["log_loss", lower("Log loss", "nats")],
  ["auc", higher("AUC")],
  ["user_auc", higher("AUC within a user")],
  ["recall_at_20", higher("Recall@20")],
  ["ndcg_at_20", higher("NDCG@20")],
  ["ndcg_shortfall", lower("One less NDCG@20")],
  ["accuracy", higher("Accuracy")],
  ["precision", higher("Precision")],
  ["user_precision", higher("Precision per user")],
  ["precision_gain", higher("Precision gain", "points")],
  ["top_quarter_precision", higher("Top-quarter precision")],
  ["equal_coverage_precision", higher("Precision at equal coverage")],
  ["wins", { label: "Wins on validation data" }],
  ["wins_on_test", { label: "Wins on test data" }],
  ["end_of_data", { label: "End of the data" }],
]);

/** The endings of the metrics that are a difference between two candidates. */
const PAIRED = /_(over_first|over_nearby|difference)$/;

export function isPaired(name: string): boolean {
  return PAIRED.test(name);
}

/** A label for use inside a sentence. "AUC" keeps its capitals. */
export function lowered(label: string): string {
  return label.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
}

export function metric(name: string): Metric {
  if (!isPaired(name)) return METRICS.get(name) ?? { label: sentenceCase(name) };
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

/** The title of an axis that these metrics share. */
export function axisOf(...names: string[]): string {
  const { measure } = metric(names[0] ?? "");
  return labelOf(names) + (measure ? ` (${measure})` : "");
}

/** A measurement's value, or another number in the same unit. */
export function formatValue(measured: v1.Measurement, value = measured.value): string {
  if (measured.unit === "COUNT" || measured.unit === "FLAG") return count(value);
  return measured.unit === "SHARE" ? percent(value, 1) : value.toFixed(3);
}

export function formatTick(unit: v1.Measurement_Unit | undefined, value: number): string {
  const short = (number: number) => count(Number(number.toFixed(unit === "SHARE" ? 1 : 4)));
  return unit === "SHARE" ? `${short(100 * value)}%` : short(value);
}

/** Such as "9.1% to 10.4%". Empty if it has none. */
export function interval(measured: v1.Measurement): string {
  if (measured.low === undefined || measured.high === undefined) return "";
  return `${formatValue(measured, measured.low)} to ${formatValue(measured, measured.high)}`;
}

export function estimate(measured: v1.Measurement | undefined): string {
  if (!measured) return "not measured";
  const range = interval(measured);
  return formatValue(measured) + (range && ` (${range})`);
}

/** A table cell: the value, with its interval and sample size below. */
export function estimateCell(measured: v1.Measurement | undefined): Child {
  if (!measured) return "–";
  const range = interval(measured);
  return [
    formatValue(measured),
    h("small", {}, `${range && `${range}, `}n\u00a0=\u00a0${count(measured.n)}`),
  ];
}
