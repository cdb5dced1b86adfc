// A list of recommendations, with the reasons for each.
import type * as v1 from "maitre/v1";
import { type Child, h, shaded } from "../dom";
import { count, joined, percent, provenance } from "../format";
import { closureBadge } from "../hours/closure";
import { badge, button, card, facts, muted, notice, quotation } from "../ui/parts";
import { nameOf } from "../ui/serving";

export type Rate = (restaurant: { businessId: string; name: string }, liked: boolean) => void;

function title({
  basis,
  ratingCount,
  eventCount,
  noLikeProbability,
}: v1.RecommendResponse): string {
  if (basis === "POPULARITY" && noLikeProbability) return "Popular, as there is nothing to go by";
  if (basis === "POPULARITY") return "Popular and well liked, as there are no ratings to go by";
  if (basis === "OWN_CLASSIFIER") return "By this person's own classifier";
  const ratings = (ratingCount > 0 || eventCount === 0) && count(ratingCount, "rating");
  return `From ${joined([ratings, eventCount > 0 && count(eventCount, "event")], " and ")}`;
}

function reasons(given: v1.Reasons | undefined): Child {
  if (!given) return undefined;
  return [
    facts([
      ["Similar to", given.similar.map(nameOf).join(", ")],
      ["In common", [...given.sharedCategories, ...given.sharedWords].join(", ")],
    ]),
    given.quote && quotation(given.quote, given.quoteReviewId),
  ];
}

function entry(item: v1.Recommendation, hasChance: boolean, rate: Rate): HTMLElement {
  const distance = item.distanceKm !== undefined && `${item.distanceKm.toFixed(1)} km`;
  const thumb = (label: string, liked: boolean) => {
    const element = button(label, () => rate(item, liked));
    element.setAttribute("aria-label", `${label} ${nameOf(item)}`);
    return element;
  };
  return h(
    "li",
    {},
    h(
      "div",
      { class: "stack" },
      h(
        "div",
        {},
        h("h3", {}, nameOf(item)),
        muted(joined([item.city, item.categories.join(", "), distance])),
        h(
          "div",
          { class: "row" },
          item.hours === "LISTED" && badge("Open by its listing", "good"),
          item.hours === "INFERRED" && badge("Open by inferred hours", "warn"),
          closureBadge(item),
        ),
      ),
      reasons(item.reasons),
    ),
    h(
      "div",
      { class: "chance" },
      hasChance && h("div", {}, h("strong", {}, percent(item.likeProbability)), " to like"),
      hasChance && shaded(h("div", { class: "meter" }), item.likeProbability),
      h("div", { class: "row" }, thumb("Like", true), thumb("Dislike", false)),
    ),
  );
}

function unjudged(counts: v1.RecommendResponse_Unjudged | undefined): Child {
  if (!counts) return undefined;
  const parts = [
    counts.noCoordinates > 0 && `${count(counts.noCoordinates)} with no coordinates`,
    counts.noTimeZone > 0 && `${count(counts.noTimeZone)} with no time zone`,
    counts.noHours > 0 && `${count(counts.noHours)} with no hours`,
  ];
  return notice("warn", `Left out, as a filter could not judge them: ${joined(parts, ", ")}.`);
}

export function recommendationList(
  answer: v1.RecommendResponse,
  rate: Rate,
  wantsClosures: boolean,
): Child {
  const hasChance = !answer.noLikeProbability;
  const items = answer.recommendations.map((item) => entry(item, hasChance, rate));
  const hasClosures = answer.recommendations.some(
    (item) => item.closedForGoodProbability !== undefined,
  );
  const order = hasChance
    ? "The order also weighs whether they would go."
    : "The order is by whether they would go. Too few likes or dislikes were known to give a chance.";
  return card(
    title(answer),
    answer.unmatched.map(({ message }) => notice("warn", message)),
    unjudged(answer.unjudged),
    wantsClosures &&
      items.length > 0 &&
      !hasClosures &&
      notice(
        "warn",
        "The model of hours cannot tell whether these have closed for good. It learns that from businesses that are marked as closed.",
      ),
    items.length > 0
      ? h("ol", { class: "ranking" }, items)
      : muted("No restaurant passes the filters."),
    muted(
      `${provenance(answer.provenance)}. ${order}`,
      answer.hoursProvenance && ` Hours and closures: ${provenance(answer.hoursProvenance)}.`,
    ),
  );
}
