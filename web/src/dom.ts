// Builds elements. Text always goes in as text, so nothing from a log can become markup.

type Child = Node | string | false | null | undefined;
type Value = string | number | boolean | undefined | ((event: never) => void);
export type Attributes = Record<string, Value>;

function dress<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice("on".length), value as EventListener);
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  return fill(element, ...children);
}

/** Replaces an element's children. */
export function fill<T extends Element>(element: T, ...children: Child[]): T {
  element.replaceChildren(...children.filter((child) => !!child).map((child) => child as Node));
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return dress(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(
  label: string,
  onclick: () => void,
  attributes: Attributes = {},
): HTMLButtonElement {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** `options` are pairs of a value and its label. */
export function select(
  label: string,
  options: [string, string][],
  value: string,
  onChoice: (value: string) => void,
): HTMLSelectElement {
  const element: HTMLSelectElement = h(
    "select",
    { "aria-label": label, onchange: () => onChoice(element.value) },
    ...options.map(([own, text]) => h("option", { value: own, selected: own === value }, text)),
  );
  return element;
}

/** Something that is in force, which a click takes away. */
export function chip(text: string, remove: () => void, label?: string): HTMLButtonElement {
  return button(`${text} ×`, remove, { class: "tag chip", "aria-label": label });
}

/** A button that opens a small box, which Escape or a click elsewhere closes. */
export function menu(label: string, ...content: Child[]): HTMLDetailsElement {
  const element = h(
    "details",
    { class: "menu" },
    h("summary", {}, label),
    h("div", {}, ...content),
  );
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      element.open = false;
      element.querySelector("summary")?.focus();
    }
  });
  return element;
}

export function closeMenusOutside(event: Event): void {
  for (const open of document.querySelectorAll<HTMLDetailsElement>("details.menu[open]")) {
    open.open = open.contains(event.target as Node);
  }
}

/** Fills an element anew, and gives the focus back to the control that has its label. */
export function refill(element: Element, ...children: Child[]): void {
  const nameOf = (each: Element | null): string | undefined =>
    each?.getAttribute("aria-label") ?? each?.textContent?.replace(/ [▲▼]$/, "");
  const focused = element.contains(document.activeElement)
    ? nameOf(document.activeElement)
    : undefined;
  fill(element, ...children);
  if (focused !== undefined) {
    const controls = element.querySelectorAll<HTMLElement>("button, select, input");
    [...controls].find((control) => nameOf(control) === focused)?.focus();
  }
}

export function notice(
  kind: "empty" | "error" | "loading",
  text: string,
  ...more: Child[]
): HTMLElement {
  return h(
    "div",
    { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" },
    h("p", {}, text),
    ...more,
  );
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Each text becomes a sentence. */
export function warningList(texts: string[], label = "Warnings"): HTMLElement | false {
  const items = texts.map((text) => h("li", {}, `${capitalised(text)}.`));
  return items.length > 0 && h("ul", { class: "warnings", "aria-label": label }, ...items);
}
