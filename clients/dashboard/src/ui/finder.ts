import type * as v1 from "maitre/v1";
import { datasets, results } from "../api";
import { h } from "../dom";
import { count, joined } from "../format";
import { field, searchBox } from "./fields";
import { Pane } from "./pane";
import { muted } from "./parts";
import { nameOf, placeOf } from "./serving";

const MOST_MATCHES = 8;

/** The dataset that a form chooses: by name, or else as that of its model. */
export async function datasetOf(values: URLSearchParams): Promise<string> {
  const name = values.get("model") ?? "";
  return values.get("dataset") ?? (await results.call("GetModel", { name })).dataset;
}

/** An item of a list of class "matches": a button with a title and a smaller line below. */
export function match(title: string, detail: string, click: () => void): HTMLElement {
  return h("li", {}, h("button", { type: "button", click }, title, h("small", {}, detail)));
}

/** Finds restaurants as one types, and offers each as a button. */
export class Finder {
  readonly element: HTMLElement;
  private readonly input = searchBox(
    h("input", { placeholder: "Name, street or city", maxlength: 60, autocomplete: "off" }),
    () => (this.input.value.trim() ? this.search() : this.close()),
  );
  private readonly matches = new Pane();

  constructor(
    label: string,
    private readonly dataset: () => Promise<string>,
    private readonly pick: (business: v1.Business) => void,
  ) {
    this.element = h("div", { class: "finder" }, field(label, this.input), this.matches.element);
  }

  /** With nothing typed, it offers the first by name. */
  search(): void {
    void this.matches.show(async () => {
      const page = await datasets.call("ListBusinesses", {
        dataset: await this.dataset(),
        query: this.input.value,
        restaurantsOnly: true,
        pageSize: MOST_MATCHES,
      });
      if (page.businesses.length === 0) return muted("No restaurant matches.");
      return [
        h(
          "ul",
          { class: "matches" },
          page.businesses.map((found) => this.match(found)),
        ),
        page.nextPageToken && muted("There are more. Type to narrow them down."),
      ];
    });
  }

  private close(): void {
    void this.matches.show(async () => undefined);
  }

  private match({ business, reviewCount }: v1.FoundBusiness): HTMLElement | undefined {
    if (!business) return undefined;
    const click = () => {
      this.input.value = "";
      this.input.focus();
      this.close();
      this.pick(business);
    };
    return match(
      nameOf(business),
      joined([count(reviewCount, "review"), placeOf(business)]),
      click,
    );
  }
}
