import type * as v1 from "maitre/v1";
import { unique } from "../format";
import { metric } from "./metrics";

export type Key = Partial<v1.Measurement>;

/** These baselines are trained from recipes, so an evaluation lists them among its candidates. */
const TRAINED_BASELINES = ["user and restaurant bias", "restaurant's mean"];

/** The baseline that marks an evaluation of where people go next. */
export const NEARBY = "popular lately nearby";

/** Looks up an evaluation's figures. A key with no fold means the result as a whole. */
export class Measurements {
  /** The candidates that were asked for, in order. */
  readonly candidates: string[];
  /** The metric by which they are ranked. */
  readonly headline: string;

  constructor(readonly evaluation: v1.Evaluation) {
    const names = evaluation.candidates.map((candidate) => candidate.name);
    const isTaste = evaluation.task === "TASTE";
    this.candidates = names.filter(
      (name, i) => !(isTaste && i > 0 && TRAINED_BASELINES.includes(name)),
    );
    const has = (key: Key) => this.all(key).length > 0;
    const isOfLists =
      this.candidates.every((candidate) => has({ candidate, metric: "recall_at_20" })) &&
      (has({ candidate: NEARBY }) || has({ candidate: "live version" }) || !has({ metric: "auc" }));
    this.headline = !isTaste ? "error" : isOfLists ? "recall_at_20" : "auc";
  }

  all({ fold = 0, ...key }: Key): v1.Measurement[] {
    const wanted = Object.entries(key) as [keyof Key, unknown][];
    return this.evaluation.measurements.filter(
      (row) => row.fold === fold && wanted.every(([field, value]) => row[field] === value),
    );
  }

  one(candidate: string, name: string, slice = "all"): v1.Measurement | undefined {
    return this.all({ candidate, metric: name, slice })[0];
  }

  /** The values that a field takes, in the order in which they were measured. */
  distinct(field: "candidate" | "slice" | "subject" | "metric", key: Key): string[] {
    return unique(this.all(key).map((row) => row[field]));
  }

  /** The candidates and baselines that have this metric, the best first. */
  ranked(name: string, slice = "all"): string[] {
    const sign = metric(name).better === "lower" ? 1 : -1;
    const rows = this.all({ metric: name, slice }).sort((a, b) => sign * (a.value - b.value));
    return rows.map((row) => row.candidate);
  }

  /** The candidates, the best first. */
  get leaders(): string[] {
    const ranked = this.ranked(this.headline).filter((name) => !this.isBaseline(name));
    return unique([...ranked, ...this.candidates]);
  }

  readonly isBaseline = (name: string): boolean => !this.candidates.includes(name);
}
