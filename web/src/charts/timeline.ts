// Attempts in the lanes of their workers, over each worker's lifetime.
import type { Part, Reply } from "../api";
import { count, format, inOrder } from "../format";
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

type Bar = [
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
  bars: Bar[];
}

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

function troubleOf([, , , , , , , outcome, reason]: Bar): string | undefined {
  return outcome && outcome !== "succeeded"
    ? `${outcome}: ${(reason ?? "unknown").toLowerCase().replaceAll("_", " ")}`
    : undefined;
}

/** Its phases, each as the name of its key and where it starts and ends. */
function phasesOf(bar: Bar): [string, number, number][] {
  const [, , from, start, end, to, , outcome, , isRecovery, , , , , sums] = bar;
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

function keysOf(bars: Bar[]): Key[] {
  const { band, bad, ink, faint } = theme();
  const used = new Set(bars.flatMap((bar) => phasesOf(bar).map(([name]) => name)));
  const colours = [bad, seriesColour(3), seriesColour(5), seriesColour(6), ink];
  const troubles = [...new Set(bars.flatMap((bar) => troubleOf(bar) ?? []))].sort();
  return [
    { name: LIFETIME, fill: band },
    ...[
      { name: COMMITTING, fill: seriesColour(4) },
      { name: EXECUTING, fill: seriesColour(0) },
      { name: RETRIEVAL, fill: seriesColour(1) },
      { name: RECOVERY, fill: seriesColour(2) },
      { name: OPEN, fill: faint },
    ].filter((key) => used.has(key.name)),
    ...(bars.some((bar) => bar[15]) ? [{ name: CRITICAL, stroke: ink, width: 1.6 }] : []),
    ...troubles.map((name, i) => ({ name, fill: colours[i % colours.length] })),
  ];
}

function describeBar(bar: Bar, band: Band): Line[] {
  const [, , from, , , to, attempts, outcome, , , task, attempt, category, longest] = bar;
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
  const bars = reply.parts.flatMap((part) => part.data.bars);
  const keys = keysOf(bars);
  const extent = extentOf([...bars.map((bar) => bar[5]), ...bands.map((band) => band.to_s)], 0);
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
    const critical: [left: number, top: number, right: number, height: number, run: number][] = [];
    for (const part of reply.parts) {
      for (const bar of part.data.bars) {
        const band = bandOf.get(`${part.run_id} ${bar[0]}`);
        const phases = phasesOf(bar).filter(([name]) => !context.hidden.has(name));
        if (!band || phases.length === 0) {
          continue;
        }
        const top = y(band.top + bar[1] - 0.92);
        const height = Math.max(1, y(band.top + bar[1] - 0.08) - top);
        const gap = bar[6] === 1 && x(bar[5]) - x(bar[2]) > 5 ? 0.7 : 0;
        const own = phases.map(([name, from, to]) => {
          const least = troubleOf(bar) ? 3 : name === COMMITTING || name === RETRIEVAL ? 0 : 0.8;
          const [left, right] = [Math.max(-1e5, x(from)), Math.min(1e5, x(to), x(bar[5]) - gap)];
          return add(name, box(left, top, Math.max(least, right - left), height));
        });
        if (bar[15] && !context.hidden.has(CRITICAL)) {
          critical.push([
            Math.max(-1e5, x(bar[2])),
            top,
            Math.min(1e5, x(bar[5])),
            height,
            part.run_id,
          ]);
        }
        if (troubleOf(bar)) {
          crosses.path += symbolAt(CROSS, x(bar[5]), top + height / 2);
        }
        marks.push({
          box: [x(bar[2]), top, Math.max(x(bar[5]), x(bar[2]) + 3), top + height],
          details: () => ({
            layers: own,
            lines: describeBar(bar, band),
            href: bar[10] === null ? undefined : entityHref("task", part.run_id, bar[10]),
            zoom: bar[10] === null ? [bar[2], bar[5]] : undefined,
          }),
        });
      }
    }
    for (const band of context.hidden.has(LIFETIME)
      ? []
      : bands.filter((each) => each.from_s !== null)) {
      const [layer, mark] = bandMark(band, extent[1], scales);
      add(LIFETIME, layer.path);
      marks.push(mark);
    }
    const outline: Layer = { path: "", stroke: theme().ink, width: 1.6 };
    const links: Layer = { path: "", stroke: theme().ink, width: 1, dash: "3 3" };
    critical.sort((a, b) => a[4] - b[4] || a[0] - b[0]);
    for (const [i, [left, top, right, height, run]] of critical.entries()) {
      const next = critical[i + 1];
      outline.path += box(left, top, Math.max(1, right - left), height);
      if (next?.[4] === run) {
        links.path += `M${right} ${top + height / 2}H${Math.max(right, next[0])}V${next[1] + next[3] / 2}`;
      }
    }
    return { layers: [...layers.values(), links, outline, crosses], marks };
  }

  return {
    x: { title: "Time", unit: "seconds", extent },
    y: {
      title: "",
      extent: [0, Math.max(1, rows - GAP / 2)],
      isDownward: true,
      ticks: bands.map((band) => ({ at: band.top + band.lanes / 2, text: band.name })),
    },
    keys: [...keys, ...(workerKeys.length > 1 ? workerKeys : [])],
    note:
      bars.length < inView
        ? `${count(bars.length)} bars stand for ${count(inView)} attempts: short neighbours that went the same way are merged, with the sum of each phase.`
        : "",
    height: Math.min(520, Math.max(170, 60 + rows * 22)),
    draw,
  };
}
