import { type Child, h } from "../dom";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  numeric?: boolean;
}

/** A table that scrolls sideways, by keyboard too, where it does not fit. */
export function table<Row>(
  label: string,
  columns: Column<Row>[],
  rows: readonly Row[],
): HTMLElement {
  const align = (column: Column<Row>) => ({ class: column.numeric && "numeric" });
  const head = columns.map((column) => h("th", { scope: "col", ...align(column) }, column.title));
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      columns.map((column) => h("td", align(column), column.cell(row))),
    ),
  );
  return h(
    "div",
    { class: "scroll", role: "region", "aria-label": label, tabindex: 0 },
    h("table", { class: "list" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}
