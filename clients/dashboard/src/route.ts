// Pages' addresses, which are fragments: #/SECTION/ID?QUERY.
import type { Child } from "./dom";

export interface Visit {
  section: string;
  id: string;
  query: URLSearchParams;
  /** Aborted on leaving the page. */
  signal: AbortSignal;
}

export type Page = (visit: Visit) => Promise<Child>;

type Query = Record<string, string | number> | URLSearchParams;

function queryString(query: Query): string {
  const entries = query instanceof URLSearchParams ? [...query] : Object.entries(query);
  const given = entries.filter(([, value]) => value !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

export function href(section: string, id: string | number = "", query: Query = {}): string {
  return `#/${section}${id === "" ? "" : `/${encodeURIComponent(id)}`}${queryString(query)}`;
}

export function currentVisit(signal: AbortSignal): Visit {
  const [path = "", ...query] = location.hash.split("?");
  const [, section = "", id = ""] = path.split("/");
  return {
    section,
    // Unlike decodeURIComponent, this takes a stray "%".
    id: new URLSearchParams(`id=${id}`).get("id") ?? "",
    query: new URLSearchParams(query.join("?")),
    signal,
  };
}

/** Puts a page's state into its address, without loading it again. */
export function remember(visit: Visit, query: Query): void {
  if (!visit.signal.aborted) history.replaceState(null, "", href(visit.section, visit.id, query));
}

/** Loads the current page again. */
export function refresh(): void {
  dispatchEvent(new HashChangeEvent("hashchange"));
}
