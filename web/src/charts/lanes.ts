// Activities in their lanes and the messages between them, the stronger the more paths use them.
import type { Reply } from "../api";
import { count, format, inOrder } from "../format";
import type { LookOf } from "../looks";
import { seriesColour, theme } from "../theme";
import { entityHref } from "../view";
import {
  box,
  type Context,
  extentOf,
  type Key,
  type Layer,
  type Mark,
  type Plot,
  type Scales,
  total,
} from "./plot";

type Share = number | null;
type Bar = [
  lane: string,
  from: number,
  to: number,
  edges: number,
  activity: string,
  operator: string | null,
  paths: Share,
  cp: Share,
  worker: string,
];
type Arrow = [
  lane: string,
  receiver: string,
  from: number,
  to: number,
  activity: string,
  paths: Share,
  cp: Share,
];

export interface LanesData {
  total: number;
  activities: number;
  messages: number;
  lanes: string[];
  bars: Bar[];
  arrows: Arrow[];
}

const [MESSAGES, OTHERS, UNKNOWN] = ["Messages", "others", "Unknown"];

/** In steps, so that many marks share a layer. What is on no path is still seen. */
function strength(paths: Share): number {
  return paths === null ? 1 : paths === 0 ? 0.15 : 0.3 + (0.7 * Math.round(5 * paths)) / 5;
}

function shareLines(from: number, to: number, paths: Share, cp: Share): [string, string][] {
  return [
    ["From", format(from, "seconds")],
    ["Lasts", format(to - from, "seconds")],
    ["On paths", format(paths === null ? null : 100 * paths, "percent")],
    ["CP", format(cp)],
  ];
}

/** The activities that take the most time in the whole run have a colour each. */
function keysOf(bars: Bar[], lookOf: LookOf): Key[] {
  const { series, faint, grid } = theme();
  const present = new Set(bars.map(([, , , , activity]) => activity));
  const isUnknown = present.delete(UNKNOWN);
  const named = [...present]
    .filter((name) => lookOf(name) < series.length)
    .sort((a, b) => lookOf(a) - lookOf(b));
  return [
    ...named.map((name) => ({ name, fill: seriesColour(lookOf(name)) })),
    ...(named.length < present.size ? [{ name: OTHERS, fill: faint }] : []),
    ...(isUnknown ? [{ name: UNKNOWN, fill: grid }] : []),
  ];
}

export function plotLanes(reply: Reply<LanesData>, context: Context): Plot {
  const nameOf = (run: string | null, lane: string): string =>
    reply.parts.length > 1 ? `${run} · ${lane}` : lane;
  const all = reply.parts.flatMap((part) =>
    part.data.lanes.toSorted(inOrder).map((lane) => nameOf(part.run, lane)),
  );
  const rows = new Map(
    all.filter((name) => !context.hidden.has(`lane ${name}`)).map((name, i) => [name, i]),
  );
  const bars = reply.parts.flatMap((part) => part.data.bars);
  const [activities, messages, arrows] = [
    total(reply, (data) => data.activities),
    total(reply, (data) => data.messages),
    total(reply, (data) => data.arrows.length),
  ];
  const keys = keysOf(bars, context.looks.ofKind("activity"));

  function draw({ x: scale, y }: Scales): ReturnType<Plot["draw"]> {
    const x = (time: number): number => Math.max(-1e6, Math.min(1e6, scale(time)));
    const layers = new Map<string, Layer>();
    const marks: Mark[] = [];
    const add = (own: Layer, paths: Share): void => {
      const key = `${own.stroke ? 1 : 0} ${own.fill} ${strength(paths)}`;
      layers.set(key, {
        ...own,
        opacity: strength(paths) * (own.stroke && arrows > 200 ? 0.45 : 1),
        path: (layers.get(key)?.path ?? "") + own.path,
      });
    };
    for (const { run, run_id: runId, data } of reply.parts) {
      for (const [lane, from, to, edges, activity, operator, paths, cp, worker] of data.bars) {
        const row = rows.get(nameOf(run, lane));
        const key =
          keys.find(({ name }) => name === activity) ?? keys.find(({ name }) => name === OTHERS);
        if (row !== undefined && key && !context.hidden.has(key.name)) {
          const [top, bottom] = [y(row + 0.22), y(row + 0.78)];
          const own = {
            path: box(x(from), top, Math.max(0.8, x(to) - x(from)), bottom - top),
            fill: key.fill,
          };
          add(own, paths);
          marks.push({
            box: [x(from), top, x(to), bottom],
            details: () => ({
              layers: [own],
              lines: [
                [edges > 1 ? `Longest of ${count(edges)}` : "Activity", activity],
                ["Lane", lane],
                ["Operator", format(operator)],
                ...shareLines(from, to, paths, cp),
              ],
              zoom: edges > 1 ? [from, to] : undefined,
              href: entityHref("worker", runId, worker),
            }),
          });
        }
      }
      for (const [lane, receiver, from, to, activity, paths, cp] of context.hidden.has(MESSAGES)
        ? []
        : data.arrows) {
        const [start, end] = [lane, receiver].map((name) => rows.get(nameOf(run, name)));
        if (start !== undefined && end !== undefined) {
          const side = end > start ? 0.28 : -0.28;
          const [top, tip] = [y(start + 0.5 + side), y(end + 0.5 - side)];
          const own = {
            path: `M${x(from).toFixed(1)} ${top.toFixed(1)}L${x(to).toFixed(1)} ${tip.toFixed(1)}m-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0`,
            stroke: theme().ink,
            width: 0.8,
          };
          add(own, paths);
          // It is pointed at where it enters the receiver's row, since no bar lies there.
          const border = y(end > start ? end : end + 1);
          const across = x(from) + ((x(to) - x(from)) * (border - top)) / (tip - top);
          marks.push({
            box: [across, border, across, border],
            details: () => ({
              layers: [{ ...own, width: 2 }],
              lines: [[activity, `${lane} to ${receiver}`], ...shareLines(from, to, paths, cp)],
            }),
          });
        }
      }
    }
    return {
      layers: [...layers].sort(([a], [b]) => inOrder(a, b)).map(([, layer]) => layer),
      marks,
    };
  }

  const notes = [
    bars.some((bar) => bar[6] !== null) &&
      "The stronger the colour, the more of its window's paths pass through it.",
    bars.length < activities &&
      `${count(bars.length)} bars stand for ${count(activities)} stretches of activity: short neighbours are merged.`,
    arrows < messages &&
      `The ${count(arrows)} most critical of ${count(messages)} messages are drawn.`,
  ];
  return {
    x: {
      title: "Time",
      unit: "seconds",
      extent: extentOf(
        bars.map((bar) => bar[2]),
        0,
      ),
    },
    y: {
      title: "Thread",
      extent: [0, Math.max(1, rows.size)],
      isDownward: true,
      ticks: [...rows].map(([text, row]) => ({ at: row + 0.5, text })),
    },
    keys: [
      ...keys,
      ...(messages > 0 ? [{ name: MESSAGES, stroke: theme().ink }] : []),
      ...all.map((name) => ({ name: `lane ${name}` })),
    ],
    note: notes.filter(Boolean).join(" "),
    isCoarse: bars.length < activities,
    height: Math.min(560, Math.max(170, 62 + rows.size * 40)),
    draw,
  };
}
