import { allDatasets, datasets, predictions } from "../api";
import { type Child, h } from "../dom";
import { count, joined, provenance } from "../format";
import { evidenceOfAnswer } from "../hours/evidence";
import { week } from "../hours/week";
import type { Page } from "../route";
import {
  field,
  fieldRow,
  Fields,
  form,
  numberIn,
  submitButton,
  textIn,
  valuesOf,
} from "../ui/fields";
import { datasetOf, Finder } from "../ui/finder";
import { Answer } from "../ui/pane";
import { card, heading, muted } from "../ui/parts";
import { datasetField, modelField, modelsOf, nameOf, noModel, placeOf } from "../ui/serving";

async function infer(values: URLSearchParams, mayBrowse: boolean): Promise<Child> {
  const businessId = textIn(values, "id");
  if (!businessId) return muted(`${mayBrowse ? "Pick" : "Name"} a restaurant to see its week.`);
  const answer = await predictions.call("PredictHours", {
    model: textIn(values, "model"),
    dataset: textIn(values, "dataset"),
    businessId,
    knownOpeningHours: textIn(values, "known"),
    options: {
      evidence: true,
      falseOpenBudget: numberIn(values, "budget", 0.01),
      minDayProbability: numberIn(values, "chance", 0.01),
    },
  });
  const lookUp = { dataset: answer.provenance?.dataset, businessIds: [businessId] };
  const business = mayBrowse
    ? (await datasets.call("ListBusinesses", lookUp)).businesses[0]?.business
    : undefined;
  return card(
    "",
    h(
      "div",
      {},
      h("h2", {}, nameOf(answer)),
      business && muted(joined([placeOf(business), business.categories.join(", ")])),
    ),
    week(answer, business),
    evidenceOfAnswer(answer),
    muted(`${provenance(answer.provenance)}, from ${count(answer.reviewCount, "review")}.`),
  );
}

export const hoursPage: Page = async (visit) => {
  const top = heading("Hours", "When a restaurant is open, as inferred from its reviews.");
  const models = await modelsOf("HOURS");
  if (models?.length === 0) return [top, noModel("hours")];

  const fields = new Fields(visit.query);
  const result = new Answer(visit, (values) => infer(values, models !== undefined));
  const id = fields.input("id");
  const finder = new Finder(
    "Find a restaurant",
    () => datasetOf(valuesOf(question)),
    (business) => {
      id.value = business.businessId;
      question.requestSubmit();
    },
  );
  const question: HTMLFormElement = form(
    result.ask,
    models && finder.element,
    fieldRow(
      field("Business id", id),
      modelField(fields, "hours", models),
      datasetField(fields, models && (await allDatasets())),
    ),
    fieldRow(
      field("Known days", fields.input("known", { placeholder: "Mo 11:00-22:00; Su off" })),
      field(
        "Least chance for a day (%)",
        fields.number("chance", { min: 0, max: 100, step: "any", placeholder: "None" }),
      ),
      field(
        "False-open budget (%)",
        fields.number("budget", { min: 0.1, max: 100, step: "any", placeholder: "None" }),
      ),
      submitButton("Show week"),
    ),
  );
  if (models && !id.value) finder.search();
  result.ask(valuesOf(question));
  return [top, card("", question), result.element];
};
