// What the pages that ask a model have in common.
import type * as v1 from "maitre/v1";
import { allModels, isDenied } from "../api";
import { joined, modelName, unique } from "../format";
import { href } from "../route";
import { field, type Fields } from "./fields";
import { empty, link } from "./parts";

/** The models of a task. Undefined for a token that may only predict, which cannot list them. */
export async function modelsOf(task: v1.Task): Promise<v1.Model[] | undefined> {
  const all = await allModels().catch((error: unknown) => {
    if (!isDenied(error)) throw error;
  });
  return all?.filter((model) => model.task === task);
}

export function noModel(task: "hours" | "taste"): HTMLElement {
  return empty(
    `No model of ${task} yet`,
    [link(href("train", "", { task: task.toUpperCase() }), "Train one"), " on a dataset, or run:"],
    `maitre train ${task} --dataset DATASET`,
  );
}

/** Offers each name, the task's own first, and then each version. */
export function modelField(
  fields: Fields,
  task: string,
  models: v1.Model[] | undefined,
): HTMLElement {
  if (!models) return field("Model", fields.input("model", { placeholder: task }));
  const names = unique(models.map((model) => model.name));
  names.sort((a, b) => Number(b === task) - Number(a === task));
  return field("Model", fields.select("model", [...names, ...models.map(modelName)]));
}

/** A choice of dataset that is by default the model's. */
export function datasetField(fields: Fields, all: v1.Dataset[] | undefined): HTMLElement {
  const own = "The model's own";
  return field(
    "Dataset",
    all
      ? fields.select("dataset", [["", own], ...all.map((dataset) => dataset.name)])
      : fields.input("dataset", { placeholder: own }),
  );
}

export function nameOf(business: { name: string; businessId: string }): string {
  return business.name || business.businessId;
}

export function placeOf(business: v1.Business): string {
  return joined([business.address, business.city, business.state], ", ");
}
