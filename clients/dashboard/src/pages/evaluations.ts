import type * as v1 from "maitre/v1";
import { results } from "../api";
import { h } from "../dom";
import { describe, report } from "../evaluation/report";
import { datasetName, localTime } from "../format";
import { href, type Page } from "../route";
import { paged, Pane } from "../ui/pane";
import { button, card, empty, heading, link, linkButton, muted } from "../ui/parts";
import { table } from "../ui/table";

const PAGE_SIZE = 50;

export function evaluationTable(all: v1.Evaluation[]): HTMLElement {
  return table<v1.Evaluation>(
    "Evaluations",
    [
      {
        title: "Evaluation",
        cell: (row) => [
          link(href("evaluations", row.id), `${row.id}. ${describe(row)}`),
          h("small", {}, row.protocol),
        ],
      },
      { title: "Data", cell: datasetName },
      { title: "Made", cell: (row) => localTime(row.createTime), numeric: true },
    ],
    all,
  );
}

export function noEvaluation(): HTMLElement {
  return empty(
    "No evaluations yet",
    [
      link(href("evaluate"), "Run one"),
      " to see how methods and baselines do on held-out data, or run:",
    ],
    "maitre evaluate hours --dataset DATASET",
  );
}

export const evaluationsPage: Page = async () => {
  const read = async (pageToken: string): Promise<[v1.Evaluation[], string]> => {
    const page = await results.call("ListEvaluations", { pageSize: PAGE_SIZE, pageToken });
    return [page.evaluations, page.nextPageToken];
  };
  return [
    heading(
      "Evaluations",
      "Methods and baselines, measured on the same held-out data.",
      linkButton(href("compare"), "Compare two"),
      linkButton(href("evaluate"), "Run an evaluation", true),
    ),
    await paged(read, (all) => (all.length > 0 ? card("", evaluationTable(all)) : noEvaluation())),
  ];
};

function download(name: string, type: string, parts: BlobPart[]): void {
  const url = URL.createObjectURL(new Blob(parts, { type }));
  h("a", { href: url, download: name }).click();
  URL.revokeObjectURL(url);
}

async function savePage(id: number): Promise<void> {
  const parts = await results.collect("RenderEvaluation", { id });
  // JSON carries bytes as base64.
  const chunks = parts.map(({ html }) =>
    Uint8Array.from(atob(String(html)), (byte) => byte.charCodeAt(0)),
  );
  download(`evaluation-${id}.html`, "text/html", chunks);
}

/** One line for each held-out review or restaurant. */
async function savePredictions(id: number): Promise<void> {
  const batches = await results.collect("ExportEvaluation", { id });
  const items = batches.flatMap((batch) => [...batch.reviews, ...batch.restaurants]);
  const lines = items.map((item) => `${JSON.stringify(item)}\n`);
  download(`predictions-${id}.jsonl`, "application/x-ndjson", lines);
}

export const evaluationPage: Page = async (visit) => {
  if (!/^\d{1,9}$/.test(visit.id))
    throw new Error(`An evaluation has a number, and "${visit.id}" is not one.`);
  const evaluation = await results.call("GetEvaluation", { id: Number(visit.id) });
  const errors = new Pane();
  const { task, dataset } = evaluation;
  const { hours, taste } = evaluation.study?.protocol ?? {};
  const { studies } = await results.call("ListStudies", {});
  const links = studies
    .filter((study) => study.task === task)
    .map(({ name }, i) => [
      i > 0 && ", ",
      link(href("evaluate", "", { task, dataset, study: name }), name),
    ]);
  return [
    report(
      evaluation,
      errors.element,
      linkButton(href("compare", "", { a: evaluation.id }), "Compare"),
      button("Save as HTML", () => errors.act(() => savePage(evaluation.id))),
      (hours ?? taste)?.keepPredictions &&
        button("Save predictions", () => errors.act(() => savePredictions(evaluation.id))),
    ),
    muted("For more figures, run a study: ", links, "."),
  ];
};
