// The forms that start a training or an evaluation.
import type * as v1 from "maitre/v1";
import { allDatasets, learning, results, type Sparse } from "../api";
import { type Child, fill, h } from "../dom";
import { href, type Page, type Visit } from "../route";
import {
  checkbox,
  field,
  fieldRow,
  Fields,
  form,
  numberIn,
  submitButton,
  textIn,
} from "../ui/fields";
import { Pane } from "../ui/pane";
import { card, heading } from "../ui/parts";
import { noDataset } from "./datasets";

const TASKS: [v1.Task, string][] = [
  ["HOURS", "Hours: when it is open"],
  ["TASTE", "Taste: who will like it"],
];

interface Start {
  title: string;
  summary: string;
  /** The fields that depend on the task. */
  details: (task: v1.Task, fields: Fields) => Child;
  submit: (
    common: { task: v1.Task; dataset?: string; seed?: number },
    values: URLSearchParams,
  ) => Promise<unknown>;
}

async function startPage(visit: Visit, { title, summary, details, submit }: Start): Promise<Child> {
  const datasets = await allDatasets();
  if (datasets.length === 0) return [heading(title, summary), noDataset()];
  const fields = new Fields(visit.query);
  const taskMenu = fields.select("task", TASKS);
  const task = () => taskMenu.value as v1.Task;
  const rest = h("div", { class: "stack" }, details(task(), fields));
  taskMenu.addEventListener("change", () => fill(rest, details(task(), fields)));
  const errors = new Pane();
  const start = async (values: URLSearchParams) => {
    await submit(
      { task: task(), dataset: textIn(values, "dataset"), seed: numberIn(values, "seed") },
      values,
    );
    if (!visit.signal.aborted) location.hash = href("operations");
  };
  const question = form(
    (values) => errors.act(() => start(values)),
    fieldRow(
      field("Task", taskMenu),
      field(
        "Dataset",
        fields.select(
          "dataset",
          datasets.map((dataset) => dataset.name),
        ),
      ),
      field("Seed", fields.number("seed", { min: 0, max: 2 ** 32 - 1, placeholder: 0 })),
    ),
    rest,
    errors.element,
    submitButton("Start"),
  );
  return [heading(title, summary), card("", question)];
}

function choices(
  legend: string,
  type: "radio" | "checkbox",
  name: string,
  options: { name: string; help: string }[],
  checked?: string,
) {
  const boxes = options.map((option) =>
    checkbox(
      option.name || "None",
      { type, name, value: option.name, checked: option.name === checked },
      option.help,
    ),
  );
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: "choices" }, boxes));
}

function example(task: v1.Task): string {
  return task === "HOURS" ? "words > tfidf | ridge" : "sentiment | linear_svm";
}

export const trainPage: Page = async (visit) => {
  const { presets } = await results.call("ListPresets", {});
  return startPage(visit, {
    title: "Train a model",
    summary: "It learns from the whole of the dataset's newest revision.",
    details: (task, fields) => [
      choices(
        "Preset",
        "radio",
        "preset",
        presets.filter((each) => each.task === task),
        "default",
      ),
      fieldRow(
        field(
          "Or a pipeline, in its place",
          fields.input("pipeline", { placeholder: example(task) }),
        ),
        field(
          "Name to add a version to",
          fields.input("name", { placeholder: task.toLowerCase() }),
        ),
      ),
    ],
    submit: (common, values) => {
      const pipeline = textIn(values, "pipeline");
      const candidate = pipeline ? { pipeline } : { preset: textIn(values, "preset") };
      return learning.call("Train", { ...common, name: textIn(values, "name"), candidate });
    },
  });
};

function protocolFields(task: v1.Task, fields: Fields): Child {
  const city = fields.input("city", { placeholder: "City, State" });
  return task === "HOURS"
    ? fieldRow(
        field("Cross-validate in folds", fields.number("folds", { min: 2, max: 20 })),
        field("Or hold out a city", city),
      )
    : fieldRow(
        field(
          "Test only the heaviest users",
          fields.number("users", { min: 1, placeholder: "All" }),
        ),
        field("Use only one city", city),
        field(
          "Test from this day on",
          fields.input("since", { placeholder: "Chosen from the data" }),
        ),
      );
}

function protocolOf(task: v1.Task, values: URLSearchParams): Sparse<v1.Protocol> {
  const [city, folds] = [textIn(values, "city"), numberIn(values, "folds")];
  const keepPredictions = values.has("keep");
  if (task === "TASTE") {
    const [heaviestUsers, testSince] = [numberIn(values, "users"), textIn(values, "since")];
    return { taste: { city, heaviestUsers, testSince, keepPredictions } };
  }
  if (city && folds) throw new Error("Give folds or a city to hold out, but not both.");
  return { hours: { city, folds, keepPredictions } };
}

export const evaluatePage: Page = async (visit) => {
  const [{ presets }, { studies }] = await Promise.all([
    results.call("ListPresets", {}),
    results.call("ListStudies", {}),
  ]);
  const none = { name: "", help: "Compares the candidates below, or else the default." };
  return startPage(visit, {
    title: "Run an evaluation",
    summary:
      "Candidates and baselines learn from one part of the dataset, and are measured on the rest.",
    details: (task, fields) => [
      choices(
        "Study",
        "radio",
        "study",
        [none, ...studies.filter((each) => each.task === task)],
        visit.query.get("study") ?? "",
      ),
      choices(
        "Candidates, which replace a study's own",
        "checkbox",
        "preset",
        presets.filter((each) => each.task === task),
      ),
      field(
        "More candidates: a pipeline on each line",
        h("textarea", {
          name: "pipelines",
          rows: 2,
          placeholder: example(task),
          spellcheck: "false",
        }),
      ),
      protocolFields(task, fields),
      fields.checkbox(
        "validation",
        "Validate",
        "Leaves the test part untouched. Choose settings this way.",
      ),
      fields.checkbox(
        "keep",
        "Keep the predictions",
        "You can then save them from the evaluation's page.",
      ),
    ],
    submit: (common, values) => {
      const lines = values.get("pipelines")?.split("\n") ?? [];
      const pipelines = lines.map((line) => line.trim()).filter(Boolean);
      return learning.call("Evaluate", {
        ...common,
        study: textIn(values, "study"),
        candidates: [
          ...values.getAll("preset").map((preset) => ({ preset })),
          ...pipelines.map((pipeline) => ({ pipeline })),
        ],
        protocol: protocolOf(common.task, values),
        validation: values.has("validation"),
      });
    },
  });
};
