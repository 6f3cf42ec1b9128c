// Attempts in the lanes of their workers, over each worker's lifetime.
import type { Part, Reply } from "../api";
import { count, format, inOrder } from "../format";
import type { Looks } from "../looks";
import { seriesColour, theme } from "../theme";
import { entityHref } from "../view";
import {
  box,
  type Context,
  CROSS,
  extentOf,
  type Key,
  type Layer,
  type Mark,
  type Plot,
  type Scales,
  symbolAt,
  total,
} from "./plot";

interface Worker {
  worker: string | null;
  lanes: number;
  from_s: number | null;
  to_s: number | null;
  reason: string | null;
  cores: number | null;
}

type BarFields = [
  worker: string | null,
  lane: number,
  from: number,
  start: number | null,
  end: number | null,
  to: number,
  attempts: number,
  outcome: string | null,
  reason: string | null,
  isRecovery: boolean,
  task: string | null,
  attempt: number | null,
  category: string | null,
  longest: number | null,
  sums: [committing: number, executing: number, retrieval: number] | null,
  isCritical: boolean,
];

export interface TimelineData {
  total: number;
  in_view: number;
  bin_width: number | null;
  workers: Worker[];
  bars: BarFields[];
}

function barOf(fields: BarFields, runId: number) {
  const [worker, lane, from, start, end, to, attempts, outcome, reason, isRecovery, ...rest] =
    fields;
  const [task, attempt, category, longest, sums, isCritical] = rest;
  return {
    runId,
    worker,
    lane,
    from,
    start,
    end,
    to,
    attempts,
    outcome,
    reason,
    isRecovery,
    task,
    attempt,
    category,
    longest,
    sums,
    isCritical,
  };
}

type Bar = ReturnType<typeof barOf>;

/** A worker's place, in rows from the top. */
interface Band extends Worker {
  name: string;
  top: number;
  part: Part<TimelineData>;
}

type Line = [string, string];

const GAP = 0.6;
const CRITICAL = "Critical path";
const [LIFETIME, COMMITTING, EXECUTING, RETRIEVAL, RECOVERY, OPEN] = [
  "Worker's lifetime",
  "Committing",
  "Executing",
  "Retrieval",
  "Recovery task",
  "Unfinished",
];

/** What the other charts call each phase. */
const PHASES = {
  [COMMITTING]: "committing",
  [EXECUTING]: "executing",
  [RETRIEVAL]: "retrieving",
  [RECOVERY]: "recovery",
  [OPEN]: "sent",
};

function troubleOf({ outcome, reason }: Bar): string | undefined {
  return outcome && outcome !== "succeeded"
    ? `${outcome}: ${(reason ?? "unknown").toLowerCase().replaceAll("_", " ")}`
    : undefined;
}

/** Its phases, each as the name of its key and where it starts and ends. */
function phasesOf(bar: Bar): [string, number, number][] {
  const { from, start, end, to, outcome, isRecovery, sums } = bar;
  const body = troubleOf(bar) ?? (outcome === null ? OPEN : isRecovery ? RECOVERY : EXECUTING);
  if (start === null || troubleOf(bar)) {
    return [[body, from, to]];
  }
  if (sums) {
    const after = (phases: number): number =>
      Math.min(
        to,
        sums.slice(0, phases).reduce((a, b) => a + b, from),
      );
    return [COMMITTING, body, RETRIEVAL].map((name, i) => [name, after(i), after(i + 1)]);
  }
  return [
    [COMMITTING, from, start],
    [body, start, end ?? to],
    [RETRIEVAL, end ?? to, to],
  ];
}

function keysOf(bars: Bar[], looks: Looks): Key[] {
  const { band, ink, troubles } = theme();
  const [phaseLook, troubleLook] = [looks.ofKind("phase"), looks.ofKind("trouble")];
  const used = new Set(bars.flatMap((bar) => phasesOf(bar).map(([name]) => name)));
  const wrong = new Map<string, number>();
  for (const bar of bars) {
    const name = troubleOf(bar);
    if (name) {
      wrong.set(name, troubleLook(`${bar.outcome} ${bar.reason ?? "unknown"}`));
    }
  }
  return [
    { name: LIFETIME, fill: band },
    ...Object.entries(PHASES)
      .filter(([name]) => used.has(name))
      .map(([name, phase]) => ({ name, fill: seriesColour(phaseLook(phase)) })),
    ...(bars.some((bar) => bar.isCritical) ? [{ name: CRITICAL, stroke: ink, width: 1.6 }] : []),
    ...[...wrong]
      .sort(([, a], [, b]) => a - b)
      .map(([name, look]) => ({ name, fill: troubles[look % troubles.length] })),
  ];
}

function describeBar(bar: Bar, band: Band): Line[] {
  const { from, to, attempts, outcome, task, attempt, category, longest } = bar;
  const phases = phasesOf(bar);
  return [
    attempts > 1
      ? ["Attempts", `${count(attempts)}; click to zoom in`]
      : ["Task", `${task}, try ${attempt}`],
    ["Category", category ?? (attempts > 1 ? "several" : "none")],
    ["Worker", band.name],
    ["Outcome", troubleOf(bar) ?? outcome ?? "unfinished"],
    ["From", format(from, "seconds")],
    ["To", format(to, "seconds")],
    ...(phases.length > 1
      ? phases.map(([name, start, end]): Line => [name, format(end - start, "seconds")])
      : []),
    ...(attempts > 1 || phases.length === 1
      ? [[attempts > 1 ? "Longest execution" : "Execution", format(longest, "seconds")] as Line]
      : []),
  ];
}

function bandMark(band: Band, end: number, { x, y }: Scales): [Layer, Mark] {
  const [left, right] = [x(band.from_s ?? 0), x(band.to_s ?? end)];
  const [top, bottom] = [y(band.top - GAP / 4), y(band.top + band.lanes + GAP / 4)];
  const path = box(left, top, Math.max(1, right - left), bottom - top);
  const lines: Line[] = [
    ["Worker", band.name],
    ["Cores", format(band.cores)],
    ["From", format(band.from_s, "seconds")],
    ["To", `${format(band.to_s, "seconds")} ${band.reason ?? ""}`],
  ];
  const href = band.worker ? entityHref("worker", band.part.run_id, band.worker) : undefined;
  return [
    { path, fill: theme().band },
    {
      box: [left, top, right, bottom],
      isBackground: true,
      details: () => ({ layers: [{ path, stroke: theme().ink }], lines, href }),
    },
  ];
}

/** Where a bar is drawn, in pixels. */
interface Place {
  runId: number;
  left: number;
  right: number;
  top: number;
  height: number;
}

function outlineOf(places: Place[]): string {
  return places
    .map(({ left, top, right, height }) => box(left, top, Math.max(1, right - left), height))
    .join("");
}

/** The attempts of the critical path in outline, and a dashed line from each to the next. */
function criticalLayers(places: Place[]): Layer[] {
  const { ink } = theme();
  const sorted = places.toSorted((a, b) => a.runId - b.runId || a.left - b.left);
  const links = sorted.map(({ runId, right, top, height }, i) => {
    const next = sorted[i + 1];
    return next?.runId === runId
      ? `M${right} ${top + height / 2}H${Math.max(right, next.left)}V${next.top + next.height / 2}`
      : "";
  });
  return [
    { path: links.join(""), stroke: ink, width: 1, dash: "3 3" },
    { path: outlineOf(sorted), stroke: ink, width: 1.6 },
  ];
}

export function plotTimeline(reply: Reply<TimelineData>, context: Context): Plot {
  const bands: Band[] = [];
  const workerKeys: Key[] = [];
  let rows = GAP / 2;
  for (const part of reply.parts) {
    const byName = (a: Worker, b: Worker): number => inOrder(a.worker ?? "", b.worker ?? "");
    for (const worker of part.data.workers.toSorted(byName)) {
      const name = `${reply.parts.length > 1 ? `${part.run} · ` : ""}${worker.worker ?? "unknown host"}`;
      workerKeys.push({ name });
      if (!context.hidden.has(name)) {
        bands.push({ ...worker, name, top: rows, part });
        rows += worker.lanes + GAP;
      }
    }
  }
  const bars = reply.parts.flatMap((part) =>
    part.data.bars.map((fields) => barOf(fields, part.run_id)),
  );
  const keys = keysOf(bars, context.looks);
  const isMarked = (bar: Bar): boolean => bar.task !== null && context.marked.has(bar.task);
  const extent = extentOf([...bars.map((bar) => bar.to), ...bands.map((band) => band.to_s)], 0);
  const inView = total(reply, (data) => data.in_view);
  const bandOf = new Map(bands.map((band) => [`${band.part.run_id} ${band.worker}`, band]));

  function draw(scales: Scales): ReturnType<Plot["draw"]> {
    const { x, y } = scales;
    const layers = new Map(keys.map((key): [string, Layer] => [key.name, { ...key, path: "" }]));
    const crosses: Layer = { path: "", stroke: theme().ink, width: 1.5 };
    const add = (name: string, path: string): Layer => {
      (layers.get(name) as Layer).path += path;
      return { path, fill: layers.get(name)?.fill };
    };
    const marks: Mark[] = [];
    const critical: Place[] = [];
    const onTop: Layer[] = [];
    for (const bar of bars) {
      const band = bandOf.get(`${bar.runId} ${bar.worker}`);
      const phases = phasesOf(bar).filter(([name]) => !context.hidden.has(name));
      if (!band || phases.length === 0) {
        continue;
      }
      const top = y(band.top + bar.lane - 0.92);
      const height = Math.max(1, y(band.top + bar.lane - 0.08) - top);
      const [left, right] = [Math.max(-1e5, x(bar.from)), Math.min(1e5, x(bar.to))];
      const place = { runId: bar.runId, left, right, top, height };
      const gap = bar.attempts === 1 && right - left > 5 ? 0.7 : 0;
      const own = phases.map(([name, from, to]) => {
        const least = troubleOf(bar) ? 3 : name === COMMITTING || name === RETRIEVAL ? 0 : 0.8;
        const start = Math.max(left, x(from));
        return add(
          name,
          box(start, top, Math.max(least, Math.min(x(to), right - gap) - start), height),
        );
      });
      if (bar.isCritical && !context.hidden.has(CRITICAL)) {
        critical.push(place);
      }
      if (isMarked(bar)) {
        onTop.push(...own, { path: outlineOf([place]), stroke: theme().ink, width: 2 });
      }
      if (troubleOf(bar)) {
        crosses.path += symbolAt(CROSS, right, top + height / 2);
      }
      marks.push({
        box: [left, top, Math.max(right, left + 3), top + height],
        details: () => ({
          layers: own,
          lines: describeBar(bar, band),
          href: bar.task === null ? undefined : entityHref("task", bar.runId, bar.task),
          zoom: bar.task === null ? [bar.from, bar.to] : undefined,
        }),
      });
    }
    for (const band of context.hidden.has(LIFETIME)
      ? []
      : bands.filter((each) => each.from_s !== null)) {
      const [layer, mark] = bandMark(band, extent[1], scales);
      add(LIFETIME, layer.path);
      marks.push(mark);
    }
    const rest = [...layers.values(), ...criticalLayers(critical)];
    const opacity = onTop.length > 0 ? 0.3 : undefined;
    return { layers: [...rest.map((layer) => ({ ...layer, opacity })), ...onTop, crosses], marks };
  }

  return {
    x: { title: "Time", unit: "seconds", extent },
    y: {
      title: "Worker",
      extent: [0, Math.max(1, rows - GAP / 2)],
      isDownward: true,
      ticks: bands.map((band) => ({ at: band.top + band.lanes / 2, text: band.name })),
    },
    keys: [...keys, ...(workerKeys.length > 1 ? workerKeys : [])],
    note:
      bars.length < inView
        ? `${count(bars.length)} bars stand for ${count(inView)} attempts: short neighbours that went the same way are merged, with the sum of each phase.`
        : "",
    isCoarse: bars.length < inView,
    height: Math.min(520, Math.max(170, 72 + rows * 22)),
    draw,
  };
}
