import type * as v1 from "maitre/v1";
import { allDatasets, datasets } from "../api";
import { type Child, h } from "../dom";
import { count, joined, localTime, percent, sentenceCase } from "../format";
import { href, type Page } from "../route";
import { field, Fields, form, searchBox, valuesOf } from "../ui/fields";
import { Answer, paged } from "../ui/pane";
import { badge, card, empty, heading, link, startButtons, muted, tiles } from "../ui/parts";
import { nameOf, placeOf } from "../ui/serving";
import { table } from "../ui/table";

const PAGE_SIZE = 25;

const hasEvents = (dataset: v1.Dataset): boolean => Number(dataset.eventCount) > 0;
const eventCount = (dataset: v1.Dataset): string => count(Number(dataset.eventCount));

export function datasetTable(all: v1.Dataset[]): HTMLElement {
  const events = { title: "Events", cell: eventCount, numeric: true };
  return table<v1.Dataset>(
    "Datasets",
    [
      { title: "Dataset", cell: ({ name }) => link(href("datasets", name), name) },
      { title: "Reviews", cell: (row) => count(row.reviewCount), numeric: true },
      ...(all.some(hasEvents) ? [events] : []),
      { title: "Restaurants", cell: (row) => count(row.restaurantCount), numeric: true },
      { title: "With hours", cell: (row) => count(row.restaurantsWithHours), numeric: true },
      { title: "Revision", cell: (row) => String(row.revision), numeric: true },
      { title: "Updated", cell: (row) => localTime(row.updateTime), numeric: true },
    ],
    all,
  );
}

export function noDataset(): HTMLElement {
  return empty(
    "No datasets yet",
    "Import businesses, reviews and events from JSON, CSV or an archive. With none at hand, try the synthetic sample:",
    "maitre-sample sample\nmaitre import demo sample",
  );
}

export const datasetsPage: Page = async () => {
  const all = await allDatasets();
  return [
    heading("Datasets", "Businesses, reviews and events. Each change makes a new revision."),
    all.length > 0 ? card("", datasetTable(all)) : noDataset(),
  ];
};

function businessTable(dataset: string, found: v1.FoundBusiness[]): Child {
  const rows = found.flatMap(({ business, reviewCount }) =>
    business ? [{ ...business, reviewCount }] : [],
  );
  if (rows.length === 0) return muted("No restaurant matches.");
  const status = (row: v1.Business) => {
    if (row.closedForGood) return badge("Closed for good", "bad");
    if (row.neverOpen) return badge("Never open", "bad");
    if (row.verdict !== "VERDICT_UNSPECIFIED") return badge(sentenceCase(row.verdict), "good");
    return row.hours.length > 0 ? badge("Listed") : badge("Missing", "warn");
  };
  return table<(typeof rows)[number]>(
    "Restaurants",
    [
      {
        title: "Restaurant",
        cell: (row) => [
          link(href("hours", "", { dataset, id: row.businessId }), nameOf(row)),
          h("small", {}, placeOf(row)),
        ],
      },
      { title: "Hours", cell: status },
      { title: "Reviews", cell: (row) => count(row.reviewCount), numeric: true },
      { title: "Categories", cell: (row) => row.categories.join(", ") },
      { title: "Id", cell: (row) => h("code", {}, row.businessId) },
    ],
    rows,
  );
}

export const datasetPage: Page = async (visit) => {
  const about = await datasets.call("GetDataset", { name: visit.id });
  const dataset = about.name;
  const fields = new Fields(visit.query);
  const list = new Answer(visit, (values) => {
    const read = async (pageToken: string): Promise<[v1.FoundBusiness[], string]> => {
      const page = await datasets.call("ListBusinesses", {
        dataset,
        query: values.get("q") ?? "",
        restaurantsOnly: true,
        withoutHours: values.has("missing"),
        pageSize: PAGE_SIZE,
        pageToken,
      });
      return [page.businesses, page.nextPageToken];
    };
    return paged(read, (found) => businessTable(dataset, found));
  });
  const search = () => list.ask(valuesOf(question));
  const missing = fields.checkbox("missing", "Only those that list no hours");
  missing.addEventListener("change", search);
  const query = fields.input("q", { placeholder: "Name, street, city or id", maxlength: 60 });
  const question: HTMLFormElement = form(
    search,
    field("Search", searchBox(query, search)),
    missing,
  );
  search();
  const listedShare = about.restaurantsWithHours / Math.max(1, about.restaurantCount);
  return [
    heading(
      dataset,
      joined([`Revision ${about.revision}`, localTime(about.updateTime)]),
      startButtons(dataset),
    ),
    tiles([
      { label: "Reviews", value: count(about.reviewCount) },
      ...(hasEvents(about) ? [{ label: "Events", value: eventCount(about) }] : []),
      { label: "Businesses", value: count(about.businessCount) },
      { label: "Restaurants", value: count(about.restaurantCount) },
      {
        label: "With listed hours",
        value: count(about.restaurantsWithHours),
        note: `${percent(listedShare)} of restaurants`,
      },
    ]),
    card("Restaurants", question, list.element),
  ];
};
