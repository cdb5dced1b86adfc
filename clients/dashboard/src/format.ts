// Numbers, times and names as people read them.
import type * as v1 from "maitre/v1";

export function count(number: number, noun?: string): string {
  const digits = number.toLocaleString("en-US", { maximumSignificantDigits: 12 });
  return noun ? `${digits} ${noun}${number === 1 ? "" : "s"}` : digits;
}

export function percent(share: number, decimals = 0): string {
  return `${(100 * share).toFixed(decimals)}%`;
}

/** A probability, which is never rounded to certainty. */
export function chance(probability: number): string {
  return probability < 0.01 ? "<1%" : probability > 0.99 ? ">99%" : percent(probability);
}

export function bytes(size: string): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, Number(size))) / 3));
  return `${(Number(size) / 1000 ** power).toFixed(power && 1)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** A review's date, which is a day in UTC. */
export function date(time: string): string {
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
}

export function localTime(time: string | undefined): string {
  if (!time) return "";
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function elapsed(from: string | undefined, to: string | undefined): string {
  if (!from || !to) return "";
  const seconds = (Date.parse(to) - Date.parse(from)) / 1000;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** "Closed for good" for CLOSED_FOR_GOOD. */
export function sentenceCase(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll("_", " ");
}

/** Leaves out the parts that are empty. */
export function joined(parts: (string | false | undefined)[], separator = " · "): string {
  return parts.filter(Boolean).join(separator);
}

export function modelName(model: v1.Model): string {
  return `${model.name}@${model.version}`;
}

export function datasetName(source: { dataset: string; revision: number }): string {
  return `${source.dataset}, revision ${source.revision}`;
}

export function provenance(source: v1.Provenance | undefined): string {
  if (!source) return "";
  const model = `Model ${source.model}@${source.modelVersion}`;
  return source.dataset ? `${model} on ${datasetName(source)}` : model;
}

export function unique<Item>(items: readonly Item[]): Item[] {
  return [...new Set(items)];
}
