import { allDatasets, allModels, results } from "../api";
import { type Child, fill, h } from "../dom";
import type { Page } from "../route";
import { card, heading, startButtons } from "../ui/parts";
import { datasetTable, noDataset } from "./datasets";
import { evaluationTable, noEvaluation } from "./evaluations";
import { noModels, servingTable } from "./models";
import { runningOperations } from "./operations";

const LATEST_EVALUATIONS = 5;

/** What is stored, or how to make the first of each kind. */
async function inventory(): Promise<Child> {
  const [datasets, models, { evaluations }] = await Promise.all([
    allDatasets(),
    allModels(),
    results.call("ListEvaluations", { pageSize: LATEST_EVALUATIONS }),
  ]);
  return [
    datasets.length > 0 ? card("Datasets", datasetTable(datasets)) : noDataset(),
    models.length > 0 ? card("Models in service", servingTable(models)) : noModels(),
    evaluations.length > 0
      ? card("Latest evaluations", evaluationTable(evaluations))
      : noEvaluation(),
  ];
}

export const overviewPage: Page = async ({ signal }) => {
  const stored = h("div", { class: "pane" });
  const running = await runningOperations(signal, async () => fill(stored, await inventory()));
  return [
    heading(
      "Overview",
      "Opening hours and tastes, learned from restaurant reviews.",
      startButtons(),
    ),
    running,
    stored,
  ];
};
