// The SQL console. The query is in the URL, so a link to the page shares it.
import { Failure, failureNotice, get, loadScript, parseExactly, postSql } from "../api";
import { button, fill, h, notice, refill } from "../dom";
import type { Editor, Names, Table } from "../editor";
import { count } from "../format";
import { change, onChange, setting } from "../view";
import { libraryBehind } from "./library";
import { type Result, resultElements } from "./result";

interface Schema extends Names {
  off_because: string | null;
  hint: string | null;
}

const EXAMPLE = `SELECT run.name, count(*) AS attempts, sum(execution_s) AS execution_s
FROM run
JOIN attempt USING (run_id)
GROUP BY run.name
ORDER BY execution_s DESC`;

/** What was typed and not yet run is kept for this tab, with the query that it started from. */
function draftKey(): string {
  return `draft ${setting("q") ?? ""}`;
}

function schemaBrowser(tables: Table[], editor: Editor): HTMLElement {
  const entries = tables.map((table) =>
    h(
      "details",
      {},
      h("summary", {}, table.name),
      h("p", { class: "note" }, table.description),
      ...table.columns.map((column) =>
        h(
          "button",
          {
            type: "button",
            title: column.description ?? "",
            onclick: () => editor.insert(column.name),
          },
          column.name,
          h("span", { class: "faint" }, column.type.replace("double precision", "float8")),
        ),
      ),
    ),
  );
  return h(
    "aside",
    { class: "panel schema", "aria-label": "Tables" },
    h("h3", {}, "Tables"),
    ...entries,
  );
}

function summaryOf(result: Result, ms: number): string {
  const cap = { rows: "the console's cap on rows", bytes: "the console's cap on size", none: "" }[
    result.cut ?? "none"
  ];
  return `${cap && "The first "}${count(result.rows.length, "row")} in ${Math.round(ms)} ms${cap && `: there are more than ${cap}.`}`;
}

export async function consolePage(signal: AbortSignal): Promise<(Node | false)[]> {
  const report = setting("report");
  const [schema, library] = await Promise.all([
    get<Schema>("schema", undefined, signal),
    report !== undefined && libraryBehind(report, signal),
    loadScript("editor.js"),
  ]);
  const heading = h("h1", {}, "SQL console");
  document.title = "SQL · runsilo";
  if (schema.off_because) {
    const sql = setting("q");
    return [
      heading,
      notice(
        "empty",
        `${schema.off_because}.`,
        h("p", {}, `To turn it on, ${schema.hint}.`),
        sql && h("pre", {}, sql),
      ),
      library,
    ];
  }

  const [host, output, state] = [
    h("div", { class: "editor" }),
    h("div"),
    h("span", { class: "faint", role: "status" }),
  ];
  let last: { sql: string; result?: Result; shownAs?: string } | undefined;
  let [running, showing] = [new AbortController(), new AbortController()];

  function show(): void {
    const shownAs = ["chart", "x", "y", "series"].map(setting).join("\n");
    if (last?.result && last.shownAs !== shownAs) {
      last.shownAs = shownAs;
      showing.abort();
      showing = new AbortController();
      refill(
        output,
        ...resultElements(last.sql, last.result, AbortSignal.any([signal, showing.signal])),
      );
    }
  }

  async function run(sql: string): Promise<void> {
    const started = performance.now();
    running.abort();
    running = new AbortController();
    const own = AbortSignal.any([signal, running.signal]);
    last = { sql };
    editor.markError(undefined);
    fill(state, "Running…");
    try {
      const result: Result = parseExactly(await (await postSql(sql, own)).text());
      last = { sql, result };
      fill(state, summaryOf(result, performance.now() - started));
      show();
    } catch (cause) {
      if (!own.aborted) {
        const where = editor.markError(cause instanceof Failure ? cause.position : undefined);
        fill(state);
        fill(
          output,
          failureNotice(
            cause instanceof Failure && where
              ? new Failure(`${where}: ${cause.message}`, cause.advice)
              : cause,
          ),
        );
      }
    }
  }

  function submit(): void {
    const sql = editor.text();
    sessionStorage.removeItem(draftKey());
    void run(sql);
    change(
      {
        q: sql,
        "result.offset": undefined,
        "result.sort": undefined,
        "result.x": undefined,
        "result.y": undefined,
      },
      sql === setting("q"),
    );
  }

  function follow(): void {
    const sql = setting("q");
    if (sql !== undefined && sql !== last?.sql) {
      editor.replace(sessionStorage.getItem(draftKey()) ?? sql);
      void run(sql);
    }
    show();
  }

  async function copyLink(): Promise<void> {
    sessionStorage.removeItem(draftKey());
    change({ q: editor.text() }, true);
    const isCopied = await navigator.clipboard?.writeText(location.href).then(
      () => true,
      () => false,
    );
    fill(
      state,
      isCopied ? "The link is copied. It has no token in it." : "The link is in the address bar.",
    );
  }

  const editor = window.makeEditor(
    host,
    sessionStorage.getItem(draftKey()) ?? setting("q") ?? EXAMPLE,
    schema,
    {
      onRun: submit,
      onEdit: (text) => sessionStorage.setItem(draftKey(), text),
    },
  );
  follow();
  onChange(follow, signal);
  const actions = h(
    "div",
    { class: "filters" },
    button("Run", submit, { class: "primary", title: "Ctrl+Enter" }),
    button("Copy link", () => void copyLink()),
    state,
  );
  return [
    heading,
    h(
      "div",
      { class: "console" },
      schemaBrowser(schema.tables, editor),
      h("div", {}, host, actions, library, output),
    ),
  ];
}
