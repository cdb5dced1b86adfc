// The review sentences that speak for some hours, beside those against them.
import type * as v1 from "maitre/v1";
import { type Child, h } from "../dom";
import { date } from "../format";
import { muted, quotation } from "../ui/parts";

function side(title: string, tone: "good" | "bad", quotes: v1.Quote[], ifNone: string): Child {
  return h(
    "section",
    { class: `stack evidence ${tone}` },
    h("h3", {}, title),
    quotes.length > 0
      ? quotes.map((quote) => quotation(quote.sentence, quote.date && date(quote.date)))
      : muted(ifNone),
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
    side(`For ${subject}`, "good", supporting, "No sentence in its reviews bears this out."),
    side(
      `Against ${subject}`,
      "bad",
      contradicting,
      "No sentence in its reviews contradicts this.",
    ),
  );
}
