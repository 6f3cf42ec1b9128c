// The URL holds the whole view, after its #: a path, and settings as in a query string.

import { hasPage } from "./snapshot";

export type Range = [number, number];
export type Changes = Record<string, string | string[] | undefined>;

const listeners = new Set<() => void>();

function split(): [string, string] {
  const hash = location.hash.slice(1);
  const at = hash.indexOf("?");
  return at < 0 ? [hash, ""] : [hash.slice(0, at), hash.slice(at + 1)];
}

export function path(): string {
  return split()[0] || "/";
}

export function settings(): URLSearchParams {
  return new URLSearchParams(split()[1]);
}

export function setting(key: string): string | undefined {
  return settings().get(key) ?? undefined;
}

export function href(to: string, values: Record<string, string> | URLSearchParams = {}): string {
  const query = new URLSearchParams(values).toString().replaceAll("%2C", ",");
  return `#${to}${query && `?${query}`}`;
}

/** A passing change, such as a turn of the wheel, makes no step for the Back button. */
export function change(changes: Changes, isPassing = false): void {
  const values = settings();
  for (const [key, value] of Object.entries(changes)) {
    values.delete(key);
    for (const each of [value ?? []].flat().filter((text) => Array.isArray(value) || text !== "")) {
      values.append(key, each);
    }
  }
  history[isPassing ? "replaceState" : "pushState"](history.state, "", href(path(), values));
  announce();
}

export function announce(): void {
  for (const listener of listeners) {
    listener();
  }
}

/** Until the page is left. */
export function onChange(listener: () => void, signal: AbortSignal): void {
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

export function rangeSetting(key: string): Range | undefined {
  const [from, to] = (setting(key) ?? "").split(",").map(Number);
  return from !== undefined && to !== undefined && from < to && Number.isFinite(to - from)
    ? [from, to]
    : undefined;
}

/** With as many digits as its width calls for. */
export function rangeText(range?: Range): string | undefined {
  const decimals = range
    ? Math.min(12, Math.max(0, 4 - Math.floor(Math.log10(range[1] - range[0]))))
    : 0;
  return range?.map((end) => Number(end.toFixed(decimals))).join(",");
}

/** The tasks that every panel sets off from the rest. */
export function markedTasks(): Set<string> {
  return new Set(settings().getAll("mark"));
}

/** A stretch of time with a margin at each end, as the setting that zooms to it. */
export function zoomAround(from: number, to: number, duration = Infinity): string | undefined {
  const margin = (to - from) / 4 || (Number.isFinite(duration) ? duration / 50 : 1);
  return rangeText([Math.max(0, from - margin), Math.max(to, Math.min(duration, to + margin))]);
}

/** Nothing if there is no such page, as for a task in an HTML export. */
export function entityHref(kind: string, runId: number, name: string): string | undefined {
  if (!hasPage(kind, runId, name)) {
    return undefined;
  }
  return kind === "run" ? href(`/run/${name}`) : href(`/run/${runId}/${kind}`, { name });
}
