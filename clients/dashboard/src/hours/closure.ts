// Whether a restaurant has closed for good.
import type { Child } from "../dom";
import { chance } from "../format";
import { badge } from "../ui/parts";

/** An answer about hours, or a recommendation. */
interface Judged {
  closedForGood: boolean;
  neverOpen: boolean;
  closedForGoodProbability?: number;
}

/** Whether its record says so, or it more likely has than not. */
export function seemsClosed({ closedForGood, closedForGoodProbability = 0 }: Judged): boolean {
  return closedForGood || closedForGoodProbability >= 0.5;
}

export function closureBadge(place: Judged): Child {
  if (place.closedForGood) return badge("Marked as closed for good", "bad");
  if (place.neverOpen) return badge("Listed as never open", "bad");
  if (place.closedForGoodProbability === undefined) return undefined;
  const figure = chance(place.closedForGoodProbability);
  return seemsClosed(place)
    ? badge(`Likely closed for good: ${figure}`, "bad")
    : badge(`${figure} chance that it has closed for good`);
}
