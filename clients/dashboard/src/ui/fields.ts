// Forms. A form's state is a URLSearchParams, so that it can live in a page's address.
import { type Attributes, type Child, h } from "../dom";

export type Option = string | readonly [value: string, label: string];

export function field(label: string, control: Child, hint?: Child): HTMLElement {
  return h(
    "label",
    { class: "field" },
    h("span", {}, label),
    control,
    hint && h("small", {}, hint),
  );
}

export function select(
  options: readonly Option[],
  chosen: string | null,
  attributes: Attributes = {},
): HTMLSelectElement {
  return h(
    "select",
    attributes,
    options.map((option) => {
      const [value, label] = typeof option === "string" ? [option, option] : option;
      return h("option", { value, selected: value === chosen }, label);
    }),
  );
}

export function checkbox(label: Child, attributes: Attributes, hint?: string): HTMLElement {
  const box = h("input", { type: "checkbox", ...attributes });
  return h("label", { class: "check" }, box, h("span", {}, label, hint && h("small", {}, hint)));
}

/** Makes named controls that start from the values in an address. */
export class Fields {
  constructor(private readonly query: URLSearchParams) {}

  input(name: string, attributes: Attributes = {}): HTMLInputElement {
    const value = this.query.get(name) ?? undefined;
    return h("input", { name, value, autocomplete: "off", spellcheck: "false", ...attributes });
  }

  number(name: string, attributes: Attributes): HTMLInputElement {
    return this.input(name, { type: "number", ...attributes });
  }

  /** If the address has a value that is not an option, it is added, so that it stays selected. */
  select(name: string, options: readonly Option[]): HTMLSelectElement {
    const value = this.query.get(name);
    const element = select(options, value, { name });
    if (value && element.value !== value)
      element.append(h("option", { value, selected: true }, value));
    return element;
  }

  checkbox(name: string, label: string, hint?: string): HTMLElement {
    return checkbox(label, { name, checked: this.query.has(name) }, hint);
  }
}

export function valuesOf(form: HTMLFormElement): URLSearchParams {
  const entries = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  return new URLSearchParams(entries.filter(([, value]) => value !== ""));
}

/** Undefined for a field that was left empty. */
export function numberIn(values: URLSearchParams, name: string, scale = 1): number | undefined {
  return values.has(name) ? Number(values.get(name)) * scale : undefined;
}

export function textIn(values: URLSearchParams, name: string): string | undefined {
  return values.get(name)?.trim() || undefined;
}

export function form(
  submit: (values: URLSearchParams) => unknown,
  ...content: Child[]
): HTMLFormElement {
  const element = h("form", { class: "stack" }, content);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(valuesOf(element));
  });
  return element;
}

export function fieldRow(...fields: Child[]): HTMLElement {
  return h("div", { class: "fields" }, fields);
}

export function submitButton(label: string): HTMLElement {
  return h("button", { class: "primary" }, label);
}

/** A search box that calls back at a pause in the typing, and at once on Enter. */
export function searchBox(input: HTMLInputElement, search: () => unknown): HTMLInputElement {
  let timer = 0;
  input.type = "search";
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, 200);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    clearTimeout(timer);
    search();
  });
  return input;
}
