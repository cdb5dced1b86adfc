// The small pieces that pages are made of.
import { type Child, h, shaded } from "../dom";
import { href } from "../route";

export type Tone = "plain" | "good" | "warn" | "bad";

export function heading(title: string, summary?: Child, ...actions: Child[]): HTMLElement {
  return h(
    "div",
    { class: "heading" },
    h("div", {}, h("h1", {}, title), summary && muted(summary)),
    h("div", { class: "row" }, actions),
  );
}

export function card(title: string, ...content: Child[]): HTMLElement {
  return h("section", { class: "card" }, title && h("h2", {}, title), content);
}

export function link(address: string, ...content: Child[]): HTMLElement {
  return h("a", { href: address }, content);
}

export function linkButton(address: string, label: string, primary = false): HTMLElement {
  return h("a", { href: address, class: primary ? "button primary" : "button" }, label);
}

export function button(label: string, click: () => unknown): HTMLButtonElement {
  return h("button", { type: "button", click }, label);
}

export function muted(...content: Child[]): HTMLElement {
  return h("p", { class: "muted" }, content);
}

export function badge(text: string, tone: Tone = "plain"): HTMLElement {
  return h("span", { class: `badge ${tone}` }, text);
}

export function notice(tone: Tone, ...content: Child[]): HTMLElement {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, content);
}

export function command(line: string): HTMLElement {
  return h("pre", { class: "command" }, h("code", {}, line));
}

/** Says that there is nothing yet, and which command makes the first. */
export function empty(title: string, advice: Child, line: string): HTMLElement {
  return h("section", { class: "card empty" }, h("h2", {}, title), muted(advice), command(line));
}

/** Labels with their values. Those with no value are left out. */
export function facts(pairs: [string, Child][]): HTMLElement {
  const given = pairs.filter(([, value]) => value);
  return h(
    "dl",
    { class: "facts" },
    given.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)]),
  );
}

export interface Tile {
  label: string;
  value: string;
  note?: string;
}

/** A row of headline figures. */
export function tiles(all: Tile[]): HTMLElement {
  return h(
    "dl",
    { class: "tiles" },
    all.map(({ label, value, note }) =>
      h(
        "div",
        {},
        h("dt", {}, label),
        h("dd", {}, value),
        note && h("dd", { class: "muted" }, note),
      ),
    ),
  );
}

/** Builds its content when it is first opened. */
export function disclosure(summary: Child, content: () => Child): HTMLDetailsElement {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(h("div", {}, content())), { once: true });
  return details;
}

/** The review's id is shown so that the review can be removed or taken down. */
export function quotation(sentence: string, reviewId: string, written?: string): HTMLElement {
  const source = [written, reviewId && `review ${reviewId}`].filter(Boolean).join(", ");
  return h("blockquote", {}, h("p", {}, sentence), source && h("footer", {}, source));
}

/** A table cell that is darker for a larger share, from 0 to 1. */
export function heatCell(share: number, content: Child): HTMLElement {
  const DARK = 0.7;
  return shaded(h("td", { class: share > DARK ? "heat strong" : "heat" }, content), share);
}

/** The ways to start long work, on a dataset if one is named. */
export function startButtons(dataset = ""): Child {
  return [
    linkButton(href("evaluate", "", { dataset }), "Evaluate"),
    linkButton(href("train", "", { dataset }), "Train a model", true),
  ];
}
