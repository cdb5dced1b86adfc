import type * as v1 from "maitre/v1";
import { allDatasets, datasets, predictions } from "../api";
import { type Child, fill, h } from "../dom";
import { count, joined, provenance, sentenceCase } from "../format";
import { closureBadge, seemsClosed } from "../hours/closure";
import { evidence, evidenceOfAnswer } from "../hours/evidence";
import { week } from "../hours/week";
import type { Page } from "../route";
import {
  field,
  fieldRow,
  Fields,
  form,
  numberIn,
  select,
  submitButton,
  textIn,
  valuesOf,
} from "../ui/fields";
import { Answer, Pane } from "../ui/pane";
import { badge, card, disclosure, heading, muted, notice } from "../ui/parts";
import { datasetField, modelField, modelsOf, nameOf, noModel, placeOf } from "../ui/serving";

const VERDICTS: [v1.Verdict | "", string][] = [
  ["", "Choose…"],
  ["CONFIRMED", "The listed hours are right"],
  ["ACCEPTED", "The inferred hours are right"],
  ["CORRECTED", "It keeps other hours"],
  ["CLOSED_FOR_GOOD", "It has shut down"],
];

function verdictForm(finding: v1.AuditFinding, recorded: (verdict: v1.Verdict) => void): Child {
  const outcome = new Pane();
  const listed = finding.listedOpeningHours;
  const hours = h("input", {
    value: listed || finding.suggested?.openingHours,
    required: true,
    disabled: true,
  });
  const correction = field("Its whole week, such as Mo-Fr 11:00-22:00; Sa 12:00-02:00", hours);
  correction.hidden = true;
  const verdicts = VERDICTS.filter(([verdict]) => listed || verdict !== "CONFIRMED");
  const choice = select(verdicts, "", {
    required: true,
    change: () => (correction.hidden = hours.disabled = choice.value !== "CORRECTED"),
  });
  const record = async () => {
    const verdict = choice.value as v1.Verdict;
    const found: Partial<Record<v1.Verdict, string>> = {
      CONFIRMED: listed,
      ACCEPTED: finding.suggested?.openingHours,
      CORRECTED: hours.value,
    };
    const { dataset, revision } = await datasets.call("RecordVerdicts", {
      dataset: finding.suggested?.provenance?.dataset,
      checks: [{ businessId: finding.business?.businessId, verdict, openingHours: found[verdict] }],
    });
    recorded(verdict);
    return notice("good", `Stored in revision ${revision} of ${dataset}.`);
  };
  return form(
    () => outcome.act(record),
    fieldRow(
      field("What did you find on checking?", choice),
      correction,
      submitButton("Record verdict"),
    ),
    outcome.element,
  );
}

function entry(finding: v1.AuditFinding): Child {
  const { business, suggested } = finding;
  if (!business || !suggested) return undefined;
  // The restaurants to call in a new region list no hours, and so raise no suspicion.
  const listed = finding.listedOpeningHours;
  const mark = h(
    "span",
    {},
    listed &&
      badge(`Suspicion ${finding.suspicion.toFixed(2)}`, finding.suspicion > 0 ? "warn" : "plain"),
  );
  const line = (label: string, hours: string) =>
    h("span", {}, h("small", {}, label), h("code", {}, hours));
  const summary = h(
    "span",
    { class: "finding" },
    h(
      "span",
      {},
      h("strong", {}, nameOf(business)),
      h("small", {}, joined([placeOf(business), business.phone])),
      seemsClosed(suggested) && closureBadge(suggested),
    ),
    line("Listed", listed || "none"),
    line("Inferred", suggested.openingHours || "withheld"),
    mark,
  );
  const recorded = (verdict: v1.Verdict) => fill(mark, badge(sentenceCase(verdict), "good"));
  return disclosure(summary, () => [
    listed && evidence("the listing", finding.evidenceForListing, finding.evidenceAgainstListing),
    week(suggested, business),
    listed
      ? disclosure("Evidence about the inferred hours", () => evidenceOfAnswer(suggested))
      : evidenceOfAnswer(suggested),
    verdictForm(finding, recorded),
  ]);
}

async function queue(values: URLSearchParams, signal: AbortSignal): Promise<Child> {
  const request = {
    model: textIn(values, "model"),
    dataset: textIn(values, "dataset"),
    limit: numberIn(values, "limit"),
    newRegion: textIn(values, "region"),
    options: { evidence: true },
  };
  // An audit reads the whole dataset. Abandoned ones would use up the browser's few connections.
  const findings = await predictions.collect("AuditHours", request, signal);
  if (findings.length === 0) {
    return card(
      "Nothing to check",
      muted(
        request.newRegion
          ? "Every restaurant in business there lists its hours."
          : "No restaurant in business lists hours that have no verdict yet.",
      ),
    );
  }
  return card(
    request.newRegion
      ? `${count(findings.length, "restaurant")} to call first`
      : `${count(findings.length, "listing")} to check`,
    h("div", { class: "queue" }, findings.map(entry)),
    muted(
      `${provenance(findings[0]?.suggested?.provenance)}. ` +
        (request.newRegion
          ? "The hours of the first would teach the model the most about the region. Record them, then train again."
          : "With a suspicion above 0, the reviews speak against the listed hours."),
    ),
  );
}

export const auditPage: Page = async (visit) => {
  const top = heading(
    "Audit",
    "The listed hours that are most likely wrong, and worth a phone call.",
  );
  const models = await modelsOf("HOURS");
  if (models?.length === 0) return [top, noModel("hours")];

  const fields = new Fields(visit.query);
  const result = new Answer(visit, queue);
  const question = form(
    result.ask,
    fieldRow(
      modelField(fields, "hours", models),
      datasetField(fields, models && (await allDatasets())),
      field(
        "Or whom to call in a new region",
        fields.input("region", { placeholder: "City, state or both" }),
      ),
      field("Listings", fields.select("limit", ["25", "100", "500"])),
      submitButton("Show queue"),
    ),
  );
  result.ask(valuesOf(question));
  return [top, card("", question), result.element];
};
