// Each day of an inferred week, with its chances and ranges, beside the listed hours.
import type * as v1 from "maitre/v1";
import { type Child, h, shaded } from "../dom";
import { chance, count, percent, sentenceCase } from "../format";
import { badge, muted } from "../ui/parts";
import { type Column, table } from "../ui/table";

export const DAYS: v1.Day[] = [
  "MONDAY",
  "TUESDAY",
  "WEDNESDAY",
  "THURSDAY",
  "FRIDAY",
  "SATURDAY",
  "SUNDAY",
];

function dayText(intervals: v1.Interval[], day: v1.Day): string {
  const spans = intervals
    .filter((interval) => interval.day === day)
    .map(({ opens, closes }) =>
      opens === "00:00" && closes === opens ? "All day" : `${opens}–${closes}`,
    );
  return spans.join(", ") || "Closed";
}

function rangeText(range: v1.TimeRange | undefined): string {
  if (!range) return "";
  return range.earliest === range.latest ? range.earliest : `${range.earliest} to ${range.latest}`;
}

function rightCell({ known, rightProbability }: v1.DayEstimate): Child {
  if (known) return badge("Known", "good");
  if (rightProbability === undefined) return "Not claimed";
  return h(
    "span",
    { class: "gauge" },
    shaded(h("span", { class: "meter" }), rightProbability),
    h("span", {}, chance(rightProbability)),
  );
}

/** Such as "Expect 3.4 of 7 inferred days to be right, and 8% of the week's hours to be wrong." */
export function expectation({ abstained, days, expectedError }: v1.PredictHoursResponse): string {
  if (expectedError === undefined) return "";
  const hours = `${percent(expectedError)} of the week's hours to be wrong.`;
  const inferred = days.filter((day) => !abstained && !day.withheld && !day.known);
  if (inferred.length === 0) return `Expect about ${hours}`;
  const right = inferred.reduce((sum, day) => sum + (day.rightProbability ?? 0), 0);
  return `Expect ${right.toFixed(1)} of ${count(inferred.length, "inferred day")} to be right, and ${hours}`;
}

export function dayTable(
  answer: v1.PredictHoursResponse,
  business: v1.Business | undefined,
): Child {
  const estimateOf = (day: v1.Day) => answer.days.find((each) => each.day === day);
  const estimated = (title: string, cell: (estimate: v1.DayEstimate) => Child): Column<v1.Day> => ({
    title,
    cell: (day) => {
      const estimate = estimateOf(day);
      return estimate && cell(estimate);
    },
  });
  const inferred = (day: v1.Day) =>
    answer.abstained || estimateOf(day)?.withheld
      ? badge("Withheld", "warn")
      : h("strong", {}, dayText(answer.intervals, day));
  const columns: Column<v1.Day>[] = [
    { title: "Day", cell: (day) => sentenceCase(day).slice(0, 3) },
    { title: "Inferred", cell: inferred },
  ];
  const hasEstimates = answer.days.length > 0;
  if (hasEstimates) {
    columns.push(
      estimated("Chance right", rightCell),
      estimated("Chance closed", (day) => !day.known && chance(day.closedProbability)),
      estimated("Likely opens", (day) => !day.known && rangeText(day.opens)),
      estimated("Likely closes", (day) => !day.known && rangeText(day.closes)),
    );
  }
  if (business?.hours.length) {
    columns.splice(1, 0, {
      title: "Listed",
      cell: (day) =>
        business.unknownDays.includes(day) ? "Unknown" : dayText(business.hours, day),
    });
  }
  return h(
    "div",
    { class: "stack days" },
    table("Hours by day", columns, DAYS),
    muted(
      hasEstimates
        ? "A day is right if its opening and closing are both within 30 minutes, or if it is " +
            "rightly called closed. If it does open, each range holds 4 times in 5."
        : "For each day's chances, train the model again with the setting folds=4.",
    ),
  );
}
