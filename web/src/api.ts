// All that the page asks of the server. An HTML export answers the same from what it holds.
import { button, h, notice } from "./dom";

export type Cell = string | number | boolean | null | object;
export type Row = Cell[];

export interface Run {
  id: number;
  name: string;
  owner: string;
  system: string;
  state: string;
  outcome: string | null;
  started_at: string | null;
  makespan_s: number | null;
  tasks: number;
  failed_attempts: number;
  workers: number;
  tags: Record<string, string | number>;
  parent_run_id: number | null;
  details: {
    source: string;
    info: Record<string, string>;
    notes: Record<string, string>;
    skipped_lines: number;
    entities: string[];
    stamp: string;
    family: { id: number; name: string }[];
  } | null;
}

export interface Chart {
  type?: string;
  x?: string | string[];
  y?: string | string[];
  series?: string;
  flag?: string;
  names?: string;
  timed?: string;
}

export interface Param {
  name: string;
  type: string;
  description: string;
  default: string | null;
  choices: string[];
  is_required: boolean;
}

export interface Column {
  name: string;
  kind?: "number" | "time" | "text";
  unit?: string | null;
  link?: string | null;
  description?: string;
}

export interface Query {
  name: string;
  topic: string;
  error?: string;
  title: string;
  description: string;
  sql: string;
  needs: string[];
  is_per_run: boolean;
  chart: Chart;
  params: Param[];
  columns: Column[];
}

export interface PanelEntry {
  query: string;
  params: Record<string, string>;
}

/** The server lists them in the order in which a page shows them. */
export interface Dashboard {
  name: string;
  error?: string;
  title: string | null;
  /** Null for a section of a run's page. */
  page: string | null;
  /** Empty for all systems. */
  systems: string[];
  panels: PanelEntry[];
}

export interface Part<Data> {
  run_id: number;
  run: string | null;
  data: Data;
  /** What the query said through tell(). */
  warnings?: string[];
}

/** The form of `data` depends on the chart's type: report/charts/ has each. */
export interface Reply<Data = unknown> {
  columns: Column[];
  chart: Chart;
  /** The ids, as an array of SQL, for each parameter of the type runs that was given. */
  groups?: string[];
  parts: Part<Data>[];
}

export class Failure extends Error {
  constructor(
    message: string,
    readonly advice = "",
    readonly position?: number,
  ) {
    super(message);
  }
}

interface Refusal {
  error?: string;
  detail?: string;
  hint?: string;
  position?: number;
}

function failureOf(body: Refusal): Failure {
  return new Failure(
    body.error ?? "",
    [body.detail, body.hint].filter(Boolean).join(" "),
    body.position,
  );
}

const held = document.getElementById("snapshot")?.textContent;
const snapshot: Record<string, unknown> | undefined = held ? JSON.parse(held) : undefined;
export const isExport = snapshot !== undefined;

function fromSnapshot(
  answers: Record<string, unknown>,
  path: string,
  params: URLSearchParams,
): unknown {
  const ignored = ["run", "width", "from", "to", "low", "high"];
  const kept = [...params].filter(([key]) => !ignored.includes(key)).map((pair) => pair.join("="));
  const answer = answers[`${path}?${kept.join("&")}`];
  if (answer === undefined) {
    throw new Failure(
      "This file does not hold that.",
      "Use runsilo serve for it, or runsilo export --to csv.",
    );
  }
  if ((answer as Refusal).error) {
    throw failureOf(answer as Refusal);
  }
  return answer;
}

async function request(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(`api/${path}`, options).catch((cause: unknown) => {
    throw options.signal?.aborted
      ? cause
      : new Failure("The server cannot be reached.", "Is runsilo serve still running?");
  });
  if (!response.ok) {
    throw failureOf(
      await response.json().catch(() => ({ error: `The server answered ${response.status}.` })),
    );
  }
  return response;
}

export async function get<T>(
  path: string,
  params = new URLSearchParams(),
  signal?: AbortSignal,
): Promise<T> {
  if (snapshot) {
    return fromSnapshot(snapshot, path, params) as T;
  }
  const response = await request(`${path.split("/").map(encodeURIComponent).join("/")}?${params}`, {
    signal,
  });
  return (params.get("format") === "csv" ? response.text() : response.json()) as Promise<T>;
}

export function postSql(sql: string, signal?: AbortSignal, format = ""): Promise<Response> {
  return request(`sql${format && `?format=${format}`}`, {
    method: "POST",
    body: JSON.stringify({ sql }),
    signal,
  });
}

export function ofRuns(ids: (number | string)[]): URLSearchParams {
  return new URLSearchParams(ids.map((id) => ["run", `id:${id}`]));
}

export function getQueries(): Promise<Query[]> {
  return get("queries", new URLSearchParams({ details: "1" }));
}

/** The queries of a page other than a run's, such as `compare` or `task`, from the top. */
export async function getQueriesOfPage(page: string): Promise<Query[]> {
  const [queries, dashboards] = await Promise.all([getQueries(), get<Dashboard[]>("dashboards")]);
  return dashboards
    .filter((dashboard) => dashboard.page === page)
    .flatMap(({ panels }) => panels)
    .flatMap((panel) => queries.filter(({ name, error }) => name === panel.query && !error));
}

export function failureNotice(cause: unknown, retry?: () => void): HTMLElement {
  const advice = cause instanceof Failure && cause.advice;
  const message = cause instanceof Error ? cause.message : String(cause);
  return notice(
    "error",
    message,
    advice && h("pre", {}, advice),
    retry && button("Try again", retry),
  );
}

const scripts = new Map<string, Promise<unknown>>();

/** Loads one of the page's other bundles, once. */
export async function loadScript(name: string): Promise<void> {
  if (!isExport && !scripts.has(name)) {
    scripts.set(
      name,
      new Promise((onload, reject) => {
        const onerror = (): void => {
          scripts.delete(name);
          reject(new Failure(`${name} could not be loaded.`));
        };
        document.head.append(h("script", { src: name, onload, onerror }));
      }),
    );
  }
  await scripts.get(name);
}
