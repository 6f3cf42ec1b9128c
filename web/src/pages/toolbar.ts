// The bar that stays in sight on a run's page: its sections, a search, and what is zoomed or marked.
import type { Query } from "../api";
import { button, chip, fill, h, refill } from "../dom";
import { count, format } from "../format";
import type { Page } from "../panel/page";
import { Panel } from "../panel/panel";
import { querySource } from "../panel/source";
import { goTo } from "../place";
import { change, markedTasks, onChange, rangeSetting, setting } from "../view";

const TYPING_MS = 250;

/** Chips that undo the page's zoom and its marks. */
export function viewChips(signal: AbortSignal): HTMLElement {
  const element = h("span", { class: "contents" });
  const draw = (): void => {
    const [range, marked] = [rangeSetting("t"), markedTasks()];
    refill(
      element,
      marked.size > 0 &&
        chip(
          `${count(marked.size, "task")} marked`,
          () => change({ mark: undefined }),
          "Clear the marks",
        ),
      range &&
        chip(
          range.map((end) => format(end, "seconds")).join(" to "),
          () => change({ t: undefined }),
          "Show all the time",
        ),
    );
  };
  draw();
  onChange(draw, signal);
  return element;
}

/** The box, and the place for what it finds. */
export function search(query: Query, page: Page): [HTMLElement, HTMLElement] {
  const results = h("div", { class: "found", id: "found" });
  let timer: ReturnType<typeof setTimeout> | undefined;
  let shown = "";
  const input: HTMLInputElement = h("input", {
    type: "search",
    placeholder: "Task, file, host or command",
    "aria-label": "Search this run",
    oninput: () => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        change({ find: input.value.trim(), "run.search.offset": undefined }, shown !== "");
        scrollTo(0, 0);
      }, TYPING_MS);
    },
  });
  const draw = (): void => {
    const text = setting("find") ?? "";
    if (text !== shown) {
      shown = text;
      input.value = input.value.trim() === text ? input.value : text;
      const source = querySource(query, page.runs, { text });
      fill(
        results,
        text && new Panel(query, source, page, { title: `Matches for “${text}”` }).element,
      );
    }
  };
  draw();
  onChange(draw, page.signal);
  page.signal.addEventListener("abort", () => clearTimeout(timer));
  return [input, results];
}

export function toolbar(
  sections: HTMLElement[],
  signal: AbortSignal,
  searchBox?: HTMLElement,
): HTMLElement {
  const links = sections.map((section) => button(section.ariaLabel ?? "", () => goTo(section)));
  return h(
    "nav",
    { class: "sections", "aria-label": "Sections" },
    button("Overview", () => scrollTo(0, 0)),
    ...links,
    h("span", { class: "actions" }, viewChips(signal), searchBox),
  );
}
