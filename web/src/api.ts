// All that the page asks of the server. An HTML export answers the same from what it holds.
import { button, capitalised, h, notice } from "./dom";
import { heldAnswer, isExport } from "./snapshot";

/** An integer that a number cannot hold is an object: see parseExactly(). */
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
  hidden?: string | string[];
  y_title?: string;
  y_named_by?: string;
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
  title?: string | null;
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
  caption?: string | null;
  sql: string;
  /** What a run must have for it to be shown. */
  entities: string[];
  is_per_run: boolean;
  chart: Chart;
  params: Param[];
  columns: Column[];
}

export interface PanelEntry {
  query: string;
  params: Record<string, string>;
  error?: string;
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
    /** It is about what the reader gave, and trying again would not help. */
    readonly isRefusal = false,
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

function failureOf(body: Refusal, status = 400): Failure {
  const isForTerminal = /`runsilo |(^|\s)(--[a-z]|-p )/.test(body.hint ?? "") && status !== 401;
  const advice = [body.detail, !isForTerminal && body.hint].filter(Boolean).join(" ");
  return new Failure(body.error ?? "", advice, body.position, status === 400 || status === 404);
}

declare global {
  interface JSON {
    rawJSON(text: string): object;
  }
}

/** An integer past 2^53, such as a time in nanoseconds, keeps its digits as raw JSON. */
export function parseExactly<T>(text: string): T {
  return JSON.parse(text, (_, value: unknown, context?: { source?: string }) =>
    typeof value === "number" &&
    !Number.isSafeInteger(value) &&
    /^-?\d+$/.test(context?.source ?? "")
      ? JSON.rawJSON(context?.source ?? "")
      : value,
  );
}

/** A cell as the nearest number, which is NaN if it is none. */
export function numberOf(cell: Cell | undefined): number {
  return Number(typeof cell === "object" ? JSON.stringify(cell) : cell);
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
      response.status,
    );
  }
  return response;
}

export async function get<T>(
  path: string,
  params = new URLSearchParams(),
  signal?: AbortSignal,
): Promise<T> {
  if (isExport) {
    const answer = heldAnswer(path, params) ?? { error: "This file does not hold that." };
    if ((answer as Refusal).error) {
      throw failureOf(answer as Refusal);
    }
    return answer as T;
  }
  const response = await request(`${path.split("/").map(encodeURIComponent).join("/")}?${params}`, {
    signal,
  });
  const text = await response.text();
  if (params.get("format") === "csv") {
    return text as T;
  }
  return params.get("view") === "table" ? parseExactly(text) : JSON.parse(text);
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

export function getDashboards(): Promise<Dashboard[]> {
  return get("dashboards");
}

export function failureNotice(cause: unknown, retry?: () => void): HTMLElement {
  const failure = cause instanceof Failure ? cause : undefined;
  const message = cause instanceof Error ? cause.message : String(cause);
  const isQuestion = /^[a-z ]+\?/.test(message);
  return notice(
    isQuestion ? "empty" : "error",
    failure?.isRefusal && /^[a-z]+ /.test(message) ? capitalised(message) : message,
    failure?.advice &&
      (isQuestion ? h("p", {}, capitalised(failure.advice)) : h("pre", {}, failure.advice)),
    retry && !failure?.isRefusal && button("Try again", retry),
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
