// A titled figure: a chart with a table of its numbers, and menus for what it shows.
import { type Child, fill, h } from "../dom";
import { field, type Option, select } from "../ui/fields";
import { disclosure, muted } from "../ui/parts";

export interface Drawing {
  picture: Child;
  table?: () => Child;
}

export interface Menu {
  label: string;
  options: readonly Option[];
}

export interface Figure {
  title: string;
  caption: string;
  /** Each starts at its first option. One with no choice is not shown. */
  menus?: Menu[];
  /** Takes the value of each menu. */
  draw: (...chosen: string[]) => Drawing;
  /** Whether it needs the whole width of the page. */
  wide?: boolean;
}

export function figure({ title, caption, menus = [], draw, wide }: Figure): HTMLElement {
  const body = h("div", { class: "drawing" });
  let numbers: HTMLDetailsElement | undefined;
  const redraw = (): void => {
    const wasOpen = numbers?.open ?? false;
    const { picture, table } = draw(...controls.map((control) => control.value));
    numbers = table && disclosure("Table of figures", table);
    fill(body, picture, numbers);
    if (numbers) numbers.open = wasOpen;
  };
  const controls = menus.map((menu) => select(menu.options, null, { change: redraw }));
  redraw();
  const fields = menus.map(
    ({ label, options }, i) => options.length > 1 && field(label, controls[i]),
  );
  return h(
    "figure",
    { class: wide ? "card wide" : "card" },
    h("figcaption", {}, h("h2", {}, title), muted(caption)),
    h("div", { class: "menus" }, fields),
    body,
  );
}
