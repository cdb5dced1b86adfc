// The review sentences that speak for some hours, beside those against them.
import type * as v1 from "maitre/v1";
import { type Child, h } from "../dom";
import { date } from "../format";
import { muted, quotation } from "../ui/parts";

function side(title: string, tone: "good" | "bad", quotes: v1.Quote[]): Child {
  return h(
    "section",
    { class: `stack evidence ${tone}` },
    h("h3", {}, title),
    quotes.length > 0
      ? quotes.map((each) => quotation(each.sentence, each.reviewId, each.date && date(each.date)))
      : muted("No such sentence was found in its reviews."),
  );
}

/** `subject` is such as "the listing". */
export function evidence(
  subject: string,
  supporting: v1.Quote[],
  contradicting: v1.Quote[],
): Child {
  return h(
    "div",
    { class: "columns tight" },
    side(`For ${subject}`, "good", supporting),
    side(`Against ${subject}`, "bad", contradicting),
  );
}

export function evidenceOfAnswer(answer: v1.PredictHoursResponse): Child {
  return (
    !answer.abstained && evidence("the inferred hours", answer.evidence, answer.evidenceAgainst)
  );
}
