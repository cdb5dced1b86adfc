// Builds elements. A string always becomes text, so no data can turn into markup.

/** What an element can hold. False, "" and undefined are nothing, to allow `condition && child`. */
export type Child = Node | string | false | undefined | readonly Child[];

/** A function listens for the event of that name. False and undefined leave an attribute out. */
export type Attributes = Record<
  string,
  string | number | boolean | undefined | ((event: Event) => unknown)
>;

function nodes(child: Child): (Node | string)[] {
  if (!child) return [];
  return typeof child === "string" || child instanceof Node ? [child] : child.flatMap(nodes);
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  fill(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...nodes(children));
}

/** Gives the style sheet a number from 0 to 1, as `--share`. */
export function shaded<Shaded extends HTMLElement>(element: Shaded, share: number): Shaded {
  element.style.setProperty("--share", share.toFixed(3));
  return element;
}
