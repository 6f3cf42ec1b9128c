// The list of runs. It holds them all, and draws a page at a time.
import { Failure, failureNotice, get, type Run } from "../api";
import { badge, PAGE_ROWS, pager, sortingHeader } from "../charts/table";
import { button, chip, h, notice, refill, select } from "../dom";
import { count, format, inOrder, instant } from "../format";
import { change, href, onChange, setting, settings } from "../view";

const COLUMNS: [keyof Run, string, string?][] = [
  ["name", "Name"],
  ["system", "System"],
  ["outcome", "Outcome"],
  ["started_at", "Started"],
  ["makespan_s", "Makespan", "number"],
  ["tasks", "Tasks", "number"],
  ["failed_attempts", "Failed attempts", "number"],
  ["workers", "Workers", "number"],
  ["tags", "Tags"],
];

export function tagsOf(run: Run): string[] {
  return Object.entries(run.tags).map((pair) => pair.join("="));
}

export function status(run: Run): HTMLElement {
  return badge(run.outcome ?? run.state);
}

/** Whether the search is for a glob, id:N, tag:KEY=VALUE or OWNER:NAME, as on the other pages. */
function isSelector(text: string): boolean {
  return /[*?[]|^\S+:\S/.test(text);
}

/** `selected` has the runs that the search matches, if it is a selector. */
function isWanted(run: Run, filter: URLSearchParams, selected?: Set<number>): boolean {
  const tags = tagsOf(run);
  const text = [run.name, run.owner, run.system, run.outcome ?? run.state, ...tags]
    .join(" ")
    .toLowerCase();
  const words = (filter.get("q") ?? "").toLowerCase().split(/\s+/);
  const day = run.started_at?.slice(0, 10);
  const [system, since, until] = ["system", "since", "until"].map((key) => filter.get(key));
  return (
    (selected?.has(run.id) ?? words.every((word) => text.includes(word))) &&
    (!system || run.system === system) &&
    filter.getAll("tag").every((tag) => tags.includes(tag)) &&
    (!since || (day !== undefined && day >= since)) &&
    (!until || (day !== undefined && day <= until))
  );
}

function sorted(runs: Run[]): Run[] {
  const column = COLUMNS.find(([name]) => name === setting("sort"))?.[0];
  const sign = !column || setting("descending") ? -1 : 1;
  const value = (run: Run): unknown =>
    (column === "tags" ? tagsOf(run).join() : run[column ?? "id"]) ?? "";
  return runs
    .map((run): [unknown, Run] => [value(run), run])
    .sort(
      ([a], [b]) =>
        sign *
        (typeof a === "number" && typeof b === "number" ? a - b : inOrder(String(a), String(b))),
    )
    .map(([, run]) => run);
}

function picked(): string[] {
  return setting("pick")?.split(",") ?? [];
}

function togglePick(id: string): void {
  const others = picked().filter((each) => each !== id);
  change({ pick: (picked().includes(id) ? others : [...others, id]).join() }, true);
}

/** The picks stay in sight, also those that the filters now leave out of the list. */
function pickChips(runs: Run[]): (HTMLElement | false)[] {
  const chosen = picked().flatMap((id) => runs.find((run) => String(run.id) === id) ?? []);
  return chosen.length === 0
    ? []
    : [
        h("span", { class: "faint" }, "Picked"),
        ...chosen.map((run) =>
          chip(run.name, () => togglePick(String(run.id)), `Drop ${run.name}`),
        ),
        button("Clear", () => change({ pick: undefined }, true), { class: "link" }),
      ];
}

async function runsSelectedBy(selector: string, signal: AbortSignal): Promise<Set<number>> {
  const found = await get<Run[]>(
    "runs",
    new URLSearchParams({ run: selector, brief: "1" }),
    signal,
  ).catch((cause: unknown) => {
    if (cause instanceof Failure && cause.isRefusal) {
      return [];
    }
    throw cause;
  });
  return new Set(found.map((run) => run.id));
}

function addTag(tag: string): void {
  change({ tag: [...new Set([...settings().getAll("tag"), tag])], offset: undefined });
}

function row(run: Run, hasOwners: boolean): HTMLElement {
  const id = String(run.id);
  return h(
    "tr",
    {},
    h(
      "td",
      {},
      h("input", {
        type: "checkbox",
        "aria-label": `Pick ${run.name}`,
        checked: picked().includes(id),
        onchange: () => togglePick(id),
      }),
    ),
    h(
      "td",
      { class: "name" },
      hasOwners && h("span", { class: "faint" }, `${run.owner}:`),
      h("a", { href: href(`/run/${id}`) }, run.name),
    ),
    h("td", {}, run.system),
    h("td", {}, status(run)),
    h("td", {}, run.started_at ? instant(run.started_at) : "–"),
    h("td", { class: "number" }, format(run.makespan_s, "seconds")),
    ...[run.tasks, run.failed_attempts, run.workers].map((number) =>
      h("td", { class: number ? "number" : "number null" }, count(number)),
    ),
    h(
      "td",
      { class: "long" },
      ...tagsOf(run).map((tag) =>
        button(tag, () => addTag(tag), { class: "tag", title: "Show only runs with this tag" }),
      ),
    ),
  );
}

function field(
  key: string,
  attributes: Record<string, string>,
  signal: AbortSignal,
): HTMLInputElement {
  const input: HTMLInputElement = h("input", {
    ...attributes,
    value: setting(key),
    oninput: () => change({ [key]: input.value, offset: undefined }, true),
  });
  onChange(() => {
    if (input !== document.activeElement) {
      input.value = setting(key) ?? "";
    }
  }, signal);
  return input;
}

export async function runsPage(signal: AbortSignal): Promise<Node[]> {
  const runs = await get<Run[]>("runs", undefined, signal);
  const heading = h("h1", {}, "Runs");
  if (runs.length === 0) {
    return [
      heading,
      notice(
        "empty",
        "No run is stored yet. Load some, and then reload this page:",
        h("pre", {}, "runsilo load PATH"),
      ),
    ];
  }
  const options = (all: string, values: string[]): [string, string][] => [
    ["", all],
    ...[...new Set(values)].sort(inOrder).map((value): [string, string] => [value, value]),
  ];
  const [systems, tags] = [
    options(
      "All systems",
      runs.map((run) => run.system),
    ),
    options("Filter by tag", runs.flatMap(tagsOf)),
  ];
  const hasOwners = runs.some((run) => run.owner !== runs[0]?.owner);
  const [choices, actions, list] = [
    h("span", { class: "contents" }),
    h("span", { class: "actions" }),
    h("div", { class: "panel list" }),
  ];

  const picks = h("div", { class: "filters", role: "group", "aria-label": "Picked runs" });
  const selections = new Map<string, Set<number>>();

  function draw(): void {
    const filter = settings();
    const text = filter.get("q")?.trim() ?? "";
    if (isSelector(text) && !selections.has(text)) {
      runsSelectedBy(text, signal).then(
        (ids) => {
          selections.set(text, ids);
          draw();
        },
        (cause: unknown) => refill(list, failureNotice(cause, draw)),
      );
      return;
    }
    refill(picks, ...pickChips(runs));
    const wanted = sorted(runs.filter((run) => isWanted(run, filter, selections.get(text))));
    const offset = Number(setting("offset") ?? 0);
    const chosenTags = filter.getAll("tag");
    refill(
      choices,
      select("System", systems, setting("system") ?? "", (system) =>
        change({ system, offset: undefined }),
      ),
      tags.length > 1 && select("Tag", tags, "", addTag),
      ...chosenTags.map((tag) =>
        chip(tag, () => change({ tag: chosenTags.filter((each) => each !== tag) })),
      ),
    );
    refill(
      actions,
      h(
        "span",
        { class: "faint", role: "status" },
        wanted.length < runs.length
          ? `${count(wanted.length)} of ${count(runs.length, "run")}`
          : count(runs.length, "run"),
      ),
      picked().length === 2 &&
        h(
          "a",
          {
            class: "primary",
            href: href("/compare", { a: `id:${picked()[0]}`, b: `id:${picked()[1]}` }),
          },
          "Compare the two",
        ),
      picked().length > 1
        ? h(
            "a",
            { class: "primary", href: href(`/run/${picked().join()}`) },
            `Overlay ${picked().length} runs`,
          )
        : button("Overlay", () => {}, { disabled: true, title: "Pick two or more runs" }),
    );
    const head = h(
      "tr",
      {},
      h("th", { "aria-label": "Pick" }),
      ...COLUMNS.map(([name, text, kind]) => sortingHeader(text, name, "", kind)),
    );
    const body = wanted.slice(offset, offset + PAGE_ROWS).map((run) => row(run, hasOwners));
    refill(
      list,
      wanted.length > 0
        ? h("table", {}, h("thead", {}, head), h("tbody", {}, ...body))
        : notice("empty", "No run matches."),
      pager("", wanted.length, "run"),
    );
  }

  draw();
  onChange(draw, signal);
  const filters = h(
    "div",
    { class: "filters" },
    field(
      "q",
      { type: "search", placeholder: "Words, a glob or tag:KEY=VALUE", "aria-label": "Search" },
      signal,
    ),
    choices,
    h("label", {}, "From", field("since", { type: "date" }, signal)),
    h("label", {}, "To", field("until", { type: "date" }, signal)),
    actions,
  );
  return [heading, filters, picks, list];
}
