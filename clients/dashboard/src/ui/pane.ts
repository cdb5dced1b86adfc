// Parts of a page that wait for the server, and what they show when it refuses.
import { isDenied } from "../api";
import { type Child, fill, h } from "../dom";
import { href, remember, type Visit } from "../route";
import { storedToken } from "../token";
import { button, link, notice } from "./parts";

export function failure(error: unknown): HTMLElement {
  if (isDenied(error) && storedToken()) {
    return notice(
      "warn",
      "Your token does not allow this. Any token can ask for ",
      link(href("hours"), "hours"),
      " and ",
      link(href("recommend"), "recommendations"),
      ". The audit and searches need an edit token, and changing models an admin token.",
    );
  }
  return notice("bad", error instanceof Error ? error.message : String(error));
}

/** Shows the outcome of the latest load, even if an earlier one ends after it. */
export class Pane {
  readonly element = h("div", { class: "pane", tabindex: -1 });
  private latest = 0;

  async show(load: () => Promise<Child>): Promise<void> {
    const turn = ++this.latest;
    this.element.setAttribute("aria-busy", "true");
    const content = await load().catch(failure);
    if (turn !== this.latest) return;
    // The focused element is about to be removed, so keep the keyboard focus in this pane.
    if (this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    fill(this.element, content);
    this.element.removeAttribute("aria-busy");
  }

  /** Runs a change and shows its outcome. It does nothing while another is under way. */
  async act(change: () => Promise<Child | void>): Promise<void> {
    if (!this.element.hasAttribute("aria-busy"))
      await this.show(async () => (await change()) ?? "");
  }
}

/** A list's first page, with a button that adds the next for as long as there is one. */
export async function paged<Item>(
  read: (pageToken: string) => Promise<[items: Item[], nextPageToken: string]>,
  render: (items: Item[]) => Child,
): Promise<HTMLElement> {
  const items: Item[] = [];
  const list = h("div");
  const errors = new Pane();
  let token = "";
  const extend = async (): Promise<void> => {
    const [page, next] = await read(token);
    items.push(...page);
    token = next;
    fill(list, render(items));
    more.hidden = !next;
  };
  const more = button("Show more", () => errors.act(extend));
  await extend();
  return h("div", { class: "stack" }, list, errors.element, more);
}

/**
 * The answer to a form, whose values go into the page's address. A load's signal aborts when
 * another question is asked or the page is left.
 */
export class Answer extends Pane {
  private asking = new AbortController();

  constructor(
    private readonly visit: Visit,
    private readonly load: (values: URLSearchParams, signal: AbortSignal) => Promise<Child>,
  ) {
    super();
    visit.signal.addEventListener("abort", () => this.asking.abort());
  }

  readonly ask = (values: URLSearchParams): void => {
    if (this.visit.signal.aborted) return;
    remember(this.visit, values);
    this.asking.abort();
    this.asking = new AbortController();
    void this.show(() => this.load(values, this.asking.signal));
  };
}
