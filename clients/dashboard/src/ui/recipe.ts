import type * as v1 from "maitre/v1";
import { h } from "../dom";
import { facts } from "./parts";

const LONGEST_SETTING = 200;

function spellStep(step: v1.Pipeline_Step): string {
  const parameters = Object.entries(step.parameters).map(([name, value]) => `${name}=${value}`);
  return step.component + (parameters.length > 0 ? `(${parameters.sort().join(", ")})` : "");
}

function spell({ spelling, parts }: v1.Pipeline): string {
  if (!parts) return spelling ?? "";
  const features = parts.branches.map((branch) => branch.steps.map(spellStep).join(" > "));
  return [features.join(" + "), parts.learner && spellStep(parts.learner)]
    .filter(Boolean)
    .join(" | ");
}

/** A recipe's slots and settings. Long settings, such as word lists, are cut short. */
export function recipeFacts(recipe: v1.Recipe | undefined): HTMLElement | undefined {
  if (!recipe) return undefined;
  const code = (text: string) => h("code", { class: "line" }, text);
  const cut = (text: string) =>
    text.length > LONGEST_SETTING ? `${text.slice(0, LONGEST_SETTING)}…` : text;
  const slots = recipe.slots.filter((slot) => slot.pipelines.length > 0);
  return facts([
    ["recipe", code(recipe.name)],
    ...slots.map((slot): [string, HTMLElement[]] => [
      slot.name,
      slot.pipelines.map((pipeline) => code(spell(pipeline))),
    ]),
    ...Object.entries(recipe.settings)
      .sort()
      .map(([name, value]): [string, HTMLElement | ""] => [name, value && code(cut(value))]),
  ]);
}

export function pluginList(plugins: Record<string, string>): string {
  return Object.entries(plugins)
    .map(([name, version]) => `${name} ${version}`)
    .sort()
    .join(", ");
}
