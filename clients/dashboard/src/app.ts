// The frame around every page, and the choice of page.
import { fill, h } from "./dom";
import { auditPage } from "./pages/audit";
import { comparePage } from "./pages/compare";
import { datasetPage, datasetsPage } from "./pages/datasets";
import { evaluationPage, evaluationsPage } from "./pages/evaluations";
import { hoursPage } from "./pages/hours";
import { modelPage, modelsPage } from "./pages/models";
import { operationsPage } from "./pages/operations";
import { overviewPage } from "./pages/overview";
import { recommendPage } from "./pages/recommend";
import { evaluatePage, trainPage } from "./pages/start";
import { currentVisit, href, type Page, type Visit } from "./route";
import { forgetToken, storedToken } from "./token";
import { failure } from "./ui/pane";
import { button, heading, link } from "./ui/parts";

interface Section {
  title: string;
  page: Page;
  /** The page of an address with an id. */
  item?: Page;
  /** The section that stands for it in the menu, if it has no entry of its own. */
  under?: string;
}

const SECTIONS = new Map<string, Section>([
  ["", { title: "Overview", page: overviewPage }],
  ["datasets", { title: "Datasets", page: datasetsPage, item: datasetPage }],
  ["operations", { title: "Operations", page: operationsPage }],
  ["models", { title: "Models", page: modelsPage, item: modelPage }],
  ["train", { title: "Train a model", page: trainPage, under: "models" }],
  ["evaluations", { title: "Evaluations", page: evaluationsPage, item: evaluationPage }],
  ["evaluate", { title: "Run an evaluation", page: evaluatePage, under: "evaluations" }],
  ["compare", { title: "Compare evaluations", page: comparePage, under: "evaluations" }],
  ["hours", { title: "Hours", page: hoursPage }],
  ["audit", { title: "Audit", page: auditPage }],
  ["recommend", { title: "Recommend", page: recommendPage }],
]);

const NOWHERE: Section = {
  title: "No such page",
  page: async () => [heading("No such page"), link(href(""), "Go to the overview")],
};

export function startApp(): void {
  const menu = h("nav", { "aria-label": "Pages" });
  const forget = h("div", { class: "forget" });
  const main = h("main", { tabindex: -1 });
  const brand = h(
    "a",
    { class: "brand", href: href("") },
    h("img", { src: "icon.svg", alt: "" }),
    "Maitre",
  );
  document.body.append(h("div", { class: "app" }, h("header", {}, brand, forget, menu), main));

  const show = async (visit: Visit): Promise<void> => {
    const section = SECTIONS.get(visit.section) ?? NOWHERE;
    fill(menu, entries(section.under ?? visit.section));
    main.setAttribute("aria-busy", "true");
    const page = (visit.id && section.item) || section.page;
    const content = await page(visit).catch((error: unknown) => [
      heading(section.title),
      failure(error),
    ]);
    if (visit.signal.aborted) return;
    fill(main, content);
    main.removeAttribute("aria-busy");
    fill(forget, storedToken() !== null && button("Forget token", forgetToken));
    document.title = `${main.querySelector("h1")?.textContent} · Maitre`;
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  };

  let leaving = new AbortController();
  addEventListener("hashchange", () => {
    leaving.abort();
    leaving = new AbortController();
    void show(currentVisit(leaving.signal));
  });
  void show(currentVisit(leaving.signal));
}

function entries(current: string): HTMLElement[] {
  return [...SECTIONS]
    .filter(([, section]) => section.under === undefined)
    .map(([name, { title }]) =>
      h("a", { href: href(name), "aria-current": name === current && "page" }, title),
    );
}
