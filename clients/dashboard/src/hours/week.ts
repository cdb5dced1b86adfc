// A restaurant's inferred week beside its listed one.
import type * as v1 from "maitre/v1";
import { type Child, h } from "../dom";
import { percent, sentenceCase } from "../format";
import { badge, heatCell } from "../ui/parts";
import { closureBadge } from "./closure";
import { DAYS, dayTable, expectation } from "./days";

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);
const DAY_MINUTES = 24 * 60;
const WEEK_MINUTES = 7 * DAY_MINUTES;

function minutes(clock: string): number {
  return Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));
}

/** Whether it is open at half past an hour of the week. Sunday night wraps into Monday. */
function isOpen(intervals: v1.Interval[], hour: number): boolean {
  return intervals.some(({ day, opens, closes }) => {
    const start = DAYS.indexOf(day) * DAY_MINUTES + minutes(opens);
    const length = (minutes(closes) - minutes(opens) + DAY_MINUTES) % DAY_MINUTES || DAY_MINUTES;
    return (hour * 60 + 30 - start + WEEK_MINUTES) % WEEK_MINUTES < length;
  });
}

function heatMap(chances: number[], listed: v1.Interval[]): Child {
  const cell = (day: v1.Day, hour: number) => {
    const ofWeek = DAYS.indexOf(day) * 24 + hour;
    const chance = chances[ofWeek] ?? 0;
    const isListed = isOpen(listed, ofWeek);
    const element = heatCell(chance, h("span", {}, (100 * chance).toFixed(0)));
    element.title = `${sentenceCase(day)} ${hour}:30: ${percent(chance)}${isListed ? ", listed as open" : ""}`;
    element.classList.toggle("listed", isListed);
    return element;
  };
  const row = (day: v1.Day) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, sentenceCase(day).slice(0, 3)),
      HOURS.map((hour) => cell(day, hour)),
    );
  const head = HOURS.map((hour) => h("th", { scope: "col" }, h("span", {}, String(hour))));
  return [
    h(
      "table",
      { class: "week", "aria-label": "The chance of being open, in percent, by day and hour" },
      h("thead", {}, h("tr", {}, h("td"), head)),
      h("tbody", {}, DAYS.map(row)),
    ),
    h(
      "div",
      { class: "legend" },
      h(
        "span",
        {},
        "Chance of being open at half past each hour: ",
        h("span", { class: "scale" }, "0%", h("span", { class: "ramp" }), "100%"),
      ),
      listed.length > 0 && h("span", {}, h("span", { class: "swatch listing" }), "Listed as open"),
    ),
  ];
}

const CAVEATS: Partial<
  Record<v1.PredictHoursResponse_Basis | v1.PredictHoursResponse_Unfamiliar, string>
> = {
  SIMILAR_RESTAURANTS: "No review text: the hours of similar restaurants",
  EARLIER_REVIEWS: "By its reviews at training; train again to count newer ones",
  OWN_LISTING: "The model was trained on this listing",
  REGION: "Unfamiliar region",
  LANGUAGE: "Unfamiliar language",
};

/** The business is absent if the token may not read it. */
export function week(answer: v1.PredictHoursResponse, business: v1.Business | undefined): Child {
  const caveats = [answer.basis, ...answer.unfamiliar].flatMap((key) => CAVEATS[key] ?? []);
  const withheld = answer.abstained || answer.days.some((day) => day.withheld);
  const expected = expectation(answer);
  return [
    h(
      "div",
      { class: "row" },
      closureBadge(answer),
      answer.confidence === undefined && badge("No confidence is claimed", "warn"),
      withheld && badge("Withheld does not mean closed", "warn"),
      business?.hours.length === 0 && !business.neverOpen && badge("Lists no hours"),
      caveats.map((text) => badge(text, "warn")),
    ),
    answer.closedForGood && h("p", {}, "This is the week that it had."),
    expected && h("p", {}, expected),
    dayTable(answer, business),
    heatMap(answer.openProbability, business?.hours ?? []),
  ];
}
