// Where a panel's data comes from, and which parts of the view it depends on.
import { get, ofRuns, type Query, type Reply, type Run } from "../api";
import { href, setting } from "../view";

export interface Source {
  /** The query whose parameters the reader sets for it, if that is not its own. */
  leader?: Query;
  /** `view` has the arguments of /api/query that say which part is wanted, and how finely. */
  load(view: URLSearchParams, signal: AbortSignal): Promise<Reply>;
  /** Of all rows, unless `view` says which. */
  csv(view?: URLSearchParams): Promise<string>;
  /** Its rows are all in the page, and no part of them can be asked for. */
  hasAllRows?: boolean;
  /** Set if the query has more rows than this, which cannot be had. */
  cappedAt?: number;
  /** Parameters that are not the reader's to set. */
  fixed?: Record<string, string>;
  sqlHref?(): string;
}

export function paramValue(query: Query, name: string): string | undefined {
  return setting(`${query.name}.p.${name}`);
}

function literal(value: string | null | undefined, type: string): string {
  if (value === null || value === undefined) {
    return "NULL";
  }
  return type === "text" || !/^[\w.-]+$/.test(value) ? `'${value.replaceAll("'", "''")}'` : value;
}

/** The query with its parameters written in, as the console needs it. */
function runnable(query: Query, values: Map<string, string | undefined>): string {
  const types = new Map(query.params.map((param) => [param.name, param]));
  const body = query.sql.replace(/^\s*-- ---\r?\n[\s\S]*?-- ---\r?\n/, "");
  const filled = body.replace(
    /--.*|::\w+|:'(\w+)'|'[^']*'|:(\w+)/g,
    (all, quoted?: string, plain?: string) => {
      const name = quoted ?? plain ?? "";
      const param = types.get(name);
      return name === "run_id" || param
        ? literal(values.get(name) ?? param?.default, param?.type ?? "run")
        : all;
    },
  );
  return `-- ${query.title.replace(/\s+/g, " ")}\n${filled}`;
}

export function querySource(
  query: Query,
  runs: Run[],
  fixed: Record<string, string> = {},
  leader = query,
): Source {
  const values = (): Map<string, string | undefined> =>
    new Map([
      ...Object.entries(fixed),
      ...query.params.map(({ name }) => [name, fixed[name] ?? paramValue(leader, name)] as const),
    ]);

  function ask<T>(view: URLSearchParams, signal?: AbortSignal): Promise<T> {
    const given = [...values()]
      .filter(([name, value]) => value !== undefined && (value !== "" || name === "name"))
      .map((pair) => ["p", pair.join("=")]);
    const chosen = ofRuns(query.is_per_run ? runs.map((run) => run.id) : []);
    return get(`query/${query.name}`, new URLSearchParams([...view, ...given, ...chosen]), signal);
  }

  /** The console knows runs only by their ids. */
  let groups: string[] = [];
  const resolved = (): Map<string, string | undefined> => {
    const all = values().set("run_id", String(runs[0]?.id));
    const given = query.params.filter(({ name, type }) => type === "runs" && all.get(name));
    return new Map([
      ...[...all].map(([name, value]) => [name, value || undefined] as const),
      ...given.map(({ name }, i) => [name, groups[i]] as const),
    ]);
  };

  return {
    fixed,
    leader,
    async load(view, signal) {
      const reply = await ask<Reply>(view, signal);
      groups = reply.groups ?? [];
      const columns = reply.columns.map((column) => ({
        ...query.columns.find(({ name }) => name === column.name),
        ...column,
      }));
      return { ...reply, columns };
    },
    csv: (view) => ask(new URLSearchParams([["format", "csv"], ...(view ?? [])])),
    sqlHref: () => href("/sql", { q: runnable(query, resolved()), report: query.name }),
  };
}
