import type * as v1 from "maitre/v1";
import { allModels, results } from "../api";
import { type Child, h } from "../dom";
import {
  bytes,
  count,
  datasetName,
  joined,
  localTime,
  modelName,
  sentenceCase,
  unique,
} from "../format";
import { href, type Page, refresh } from "../route";
import { Pane } from "../ui/pane";
import {
  badge,
  button,
  card,
  empty,
  facts,
  heading,
  link,
  linkButton,
  muted,
  tiles,
} from "../ui/parts";
import { pluginList, recipeFacts } from "../ui/recipe";
import { type Column, table } from "../ui/table";

const LIVE = "live";

/** The version that answers to a name alone. `versions` are of that name, the newest first. */
function serving(versions: v1.Model[]): v1.Model | undefined {
  return versions.find((model) => model.aliases.includes(LIVE)) ?? versions[0];
}

function byName(models: v1.Model[]): v1.Model[][] {
  const names = unique(models.map((model) => model.name)).sort();
  return names.map((name) => models.filter((model) => model.name === name));
}

function aliases(model: v1.Model): Child {
  return model.aliases.map((alias) => [" ", badge(alias, alias === LIVE ? "good" : "plain")]);
}

const COLUMNS: Column<v1.Model>[] = [
  {
    title: "Model",
    cell: (row) => [link(href("models", modelName(row)), modelName(row)), aliases(row)],
  },
  { title: "Recipe", cell: (row) => `${sentenceCase(row.task)}, ${row.recipe?.name}` },
  { title: "Trained on", cell: datasetName },
  { title: "Size", cell: (row) => bytes(row.sizeBytes), numeric: true },
  { title: "Made", cell: (row) => localTime(row.createTime), numeric: true },
];

/** The version that serves each name. */
export function servingTable(models: v1.Model[]): HTMLElement {
  return table(
    "Models",
    COLUMNS,
    byName(models).flatMap((versions) => serving(versions) ?? []),
  );
}

export function noModels(): HTMLElement {
  return empty(
    "No models yet",
    [link(href("train"), "Train one"), " of hours or of taste, or run:"],
    "maitre train hours --dataset DATASET\nmaitre train taste --dataset DATASET",
  );
}

function versionsCard(versions: v1.Model[]): Child {
  const current = serving(versions);
  if (!current) return undefined;
  const { name } = current;
  const isPinned = current.aliases.includes(LIVE);
  // Refuses a move if the alias is no longer where this page shows it.
  const fromVersion = isPinned ? current.version : 0;
  const errors = new Pane();
  const move = (label: string, question: string, call: () => Promise<unknown>) =>
    button(label, () => confirm(question) && errors.act(() => call().then(refresh)));
  const promote = (model: v1.Model) =>
    move("Make live", `Answer every request for ${name} with version ${model.version}?`, () =>
      results.call("PromoteModel", { name: modelName(model), fromVersion }),
    );
  const rollBack = move("Roll back", `Go back to the version of ${name} that served before?`, () =>
    results.call("RollBackModel", { name, fromVersion }),
  );
  const action = {
    title: "Alias",
    cell: (model: v1.Model) => !model.aliases.includes(LIVE) && promote(model),
    numeric: true,
  };
  const why = isPinned
    ? "which is live. New versions wait to be made live"
    : "the newest, as none is live";
  return card(
    "",
    h(
      "div",
      { class: "heading" },
      h("div", {}, h("h2", {}, name), muted(`Requests get version ${current.version}, ${why}.`)),
      versions.length > 1 && rollBack,
    ),
    errors.element,
    table(`Versions of ${name}`, [...COLUMNS, action], versions),
  );
}

export const modelsPage: Page = async () => {
  const models = await allModels();
  return [
    heading(
      "Models",
      "Each training adds a version, which never changes.",
      linkButton(href("train"), "Train a model", true),
    ),
    models.length > 0 ? byName(models).map(versionsCard) : noModels(),
  ];
};

export const modelPage: Page = async ({ id }) => {
  const model = await results.call("GetModel", { name: id });
  const name = modelName(model);
  return [
    heading(
      name,
      [joined([sentenceCase(model.task), localTime(model.createTime)]), aliases(model)],
      linkButton(
        href(model.task === "HOURS" ? "hours" : "recommend", "", { model: name }),
        "Try it",
        true,
      ),
    ),
    tiles([
      { label: "Restaurants learned from", value: count(model.restaurantCount) },
      { label: "Reviews learned from", value: count(model.reviewCount) },
      { label: "Size", value: bytes(model.sizeBytes) },
    ]),
    card(
      "How it was made",
      facts([
        ["Dataset", link(href("datasets", model.dataset), datasetName(model))],
        ["Seed", String(model.seed)],
        ["Plugins", pluginList(model.plugins)],
      ]),
    ),
    card("Recipe", recipeFacts(model.recipe)),
  ];
};
