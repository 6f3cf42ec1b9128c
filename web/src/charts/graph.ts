// One subgraph as a DAG of tasks and files. A large one comes folded by category.
import type { Reply } from "../api";
import { button, select } from "../dom";
import { count, cut, format } from "../format";
import { seriesColour, theme } from "../theme";
import { change, entityHref, setting, settings } from "../view";
import { type Link, type Placed, type Point, place, type Sized, TALLEST } from "./graph_layout";
import {
  box,
  type Caption,
  type Context,
  type Key,
  type Layer,
  type Mark,
  type Plot,
  type Scales,
} from "./plot";

interface Node {
  key: string;
  kind: "task" | "fold" | "file";
  name: string;
  category?: string;
  tasks?: number;
  critical?: number;
  failed?: number;
  unfinished?: number;
  failures?: number;
  recoveries?: number;
  execution_s?: number | null;
  source?: string | null;
  size_bytes?: number | null;
}

export interface GraphData {
  total: number;
  group: number;
  subgraphs: number | null;
  sizes: [group: number, tasks: number, failures: number, critical: number][];
  hidden_files: number;
  nodes: Node[];
  links: [source: string, target: string, edges: number, isCritical: boolean][];
}

type Labelled = Node & Sized & { text: string };

const PAGE = 60;
const CRITICAL = "Critical path";
const placements = new WeakMap<GraphData, Map<string, Placed<Labelled>>>();

function keyOf(node: Node): string {
  if (node.kind === "file") {
    return "File";
  }
  return node.failed
    ? "Failed"
    : node.unfinished
      ? "Unfinished"
      : node.failures || node.recoveries
        ? "Retried or recovered"
        : "Succeeded";
}

function textOf(node: Node): string {
  if (node.kind === "fold") {
    return `+ ${cut(node.name || "no category", 24)} × ${count(node.tasks ?? 0)}`;
  }
  if (node.kind === "file") {
    return node.source ? cut(node.source.split("/").at(-1) ?? "", 16) : `…${node.name.slice(-6)}`;
  }
  return `${node.failed ? "✕ " : ""}${cut(/^\d+$/.test(node.name) ? `${node.name} ${node.category}` : node.name, 28)}`;
}

/** With files left out, each writer is joined to the file's readers. */
function linksOf(data: GraphData, hasFiles: boolean): Link[] {
  const links = data.links.map(([source, target, , isCritical]) => ({
    source,
    target,
    isCritical,
  }));
  const isFile = (key: string): boolean => key.startsWith("f");
  return links.flatMap((link) =>
    hasFiles || !isFile(link.target)
      ? link
      : links
          .filter(({ source }) => source === link.target)
          .map((read) => ({
            ...link,
            target: read.target,
            isCritical: link.isCritical && read.isCritical,
          })),
  );
}

function labelled(node: Node): Labelled {
  const text = textOf(node);
  const height = { fold: 34, file: 18, task: 24 }[node.kind];
  return { ...node, text, width: 16 + 7 * text.length, height };
}

/** A layout takes long, so each is kept for as long as its data is. */
function placed(data: GraphData, { hidden, width }: Context): Placed<Labelled> {
  const known = placements.get(data) ?? new Map<string, Placed<Labelled>>();
  const which = [...hidden].join();
  const shown = data.nodes.filter((node) => !hidden.has(keyOf(node)));
  const layout =
    known.get(which) ?? place(shown.map(labelled), linksOf(data, !hidden.has("File")), width);
  placements.set(data, known.set(which, layout));
  return layout;
}

export function arrow(points: Point[], { x, y }: Scales, size: number): string {
  const pixels = points.map((point): [number, number] => [x(point.x), y(point.y)]);
  const [[fromX, fromY] = [0, 0], [toX, toY] = [0, 0]] = pixels.slice(-2);
  const angle = Math.atan2(toY - fromY, toX - fromX);
  const barb = (turn: number): string =>
    `${toX - size * Math.cos(angle + turn)} ${toY - size * Math.sin(angle + turn)}`;
  return `M${pixels.map((pixel) => pixel.join(" ")).join("L")}M${barb(0.45)}L${toX} ${toY}L${barb(-0.45)}`;
}

function linesOf(node: Node): [string, string][] {
  if (node.kind === "file") {
    return [
      ["File", node.name],
      ["Source", format(node.source)],
      ["Size", format(node.size_bytes, "bytes")],
    ];
  }
  return [
    node.kind === "task"
      ? ["Task", node.name]
      : ["Tasks", `${count(node.tasks ?? 0)}; click to open`],
    ["Category", node.category || "none"],
    [node.kind === "task" ? "Execution" : "Longest execution", format(node.execution_s, "seconds")],
    ["Failed attempts", format(node.failures)],
    ["Recoveries", format(node.recoveries)],
  ];
}

function controlsOf(data: GraphData, key: string, open: string[]): HTMLElement[] {
  const fresh = { [`${key}.x`]: undefined, [`${key}.y`]: undefined, [`${key}.offset`]: undefined };
  const offset = Number(setting(`${key}.offset`) ?? 0);
  const isPathOnly = setting(`${key}.path`) !== undefined;
  const hasMore = data.nodes.some((node) => node.kind === "fold" && open.includes(node.name));
  const options = data.sizes.map(([group, tasks, failures, critical]): [string, string] => [
    String(group),
    `Subgraph ${group} of ${count(data.subgraphs ?? 0)}: ${count(tasks, "task")}${failures ? `, ${count(failures, "failure")}` : ""}${critical ? ", on the critical path" : ""}`,
  ]);
  return [
    ...(isPathOnly
      ? []
      : [
          select("Subgraph", options, String(data.group), (group) =>
            change({ ...fresh, [`${key}.group`]: group, [`${key}.open`]: undefined }),
          ),
        ]),
    button(
      "Critical path only",
      () => change({ ...fresh, [`${key}.path`]: isPathOnly ? undefined : "1" }),
      { "aria-pressed": String(isPathOnly) },
    ),
    ...open.map((name) =>
      button(`Fold ${name || "no category"}`, () =>
        change({ ...fresh, [`${key}.open`]: open.filter((each) => each !== name) }),
      ),
    ),
    ...(hasMore
      ? [
          button(`Next ${PAGE}`, () =>
            change({ ...fresh, [`${key}.offset`]: String(offset + PAGE) }),
          ),
        ]
      : []),
  ];
}

export function plotGraph(reply: Reply<GraphData>, context: Context): Plot {
  const { data, run, run_id: runId } = reply.parts[0] as Reply<GraphData>["parts"][number];
  const graph = placed(data, context);
  const { bad, faint, ink, paper } = theme();
  const open = settings().getAll(`${context.key}.open`);
  const colours = {
    Succeeded: seriesColour(0),
    "Retried or recovered": seriesColour(1),
    Failed: bad,
    Unfinished: seriesColour(3),
    File: faint,
  };
  const keys: Key[] = Object.entries(colours)
    .filter(([name]) => data.nodes.some((node) => keyOf(node) === name))
    .map(([name, fill]) => ({ name, fill }));
  const showsPath = !context.hidden.has(CRITICAL);
  if (data.nodes.some((node) => node.critical)) {
    keys.push({ name: CRITICAL, stroke: ink, width: 2 });
  }
  const isFolded = data.nodes.some((node) => node.kind === "fold");
  const notes = [
    reply.parts.length > 1 && `Graphs cannot be overlaid, so this is ${run}'s.`,
    isFolded && "Tasks are folded by category.",
    data.hidden_files > 0 && `${count(data.hidden_files, "file")} would be too many to draw.`,
  ];
  const hints = [
    isFolded && `Click a + to open ${PAGE} of its tasks at a time.`,
    data.sizes.length < (data.subgraphs ?? 0) &&
      `The list has the ${data.sizes.length} largest subgraphs.`,
  ];

  function draw(scales: Scales): ReturnType<Plot["draw"]> {
    const { x, y } = scales;
    const zoom = x(1) - x(0);
    const arrows = (links: typeof graph.links): string =>
      links.map(({ points }) => arrow(points, scales, 6 * zoom)).join("");
    const layers: Layer[] = [
      {
        path: arrows(graph.links),
        stroke: faint,
        width: Math.min(1, zoom),
        opacity: 0.7,
      },
      {
        path: arrows(graph.links.filter(({ isCritical }) => isCritical && showsPath)),
        stroke: ink,
        width: 2 * Math.min(1, zoom),
      },
    ];
    const captions: Caption[] = [];
    const marks = graph.nodes.map((node): Mark => {
      const [left, top] = [x(node.x - node.width / 2), y(node.y - node.height / 2)];
      const path = box(left, top, node.width * zoom, node.height * zoom);
      const colour = keys.find((key) => key.name === keyOf(node))?.fill;
      const outline = {
        path,
        stroke: node.critical && showsPath ? ink : colour,
        width: node.kind === "fold" || (node.critical && showsPath) ? 2.5 : 1.2,
        dash: node.kind === "file" ? "3 2" : undefined,
      };
      layers.push(
        { path, fill: paper },
        {
          path,
          fill: colour,
          opacity:
            node.kind === "file"
              ? 0.06
              : node.kind === "task" && context.marked.has(node.name)
                ? 0.6
                : 0.16,
        },
        outline,
      );
      captions.push({ x: x(node.x), y: y(node.y), text: node.text, size: 11.5 * zoom });
      return {
        box: [left, top, left + node.width * zoom, top + node.height * zoom],
        details: () => ({
          layers: [{ ...outline, width: 3 }],
          lines: linesOf(node),
          href: node.kind === "fold" ? undefined : entityHref(node.kind, runId, node.name),
          changes:
            node.kind === "fold"
              ? {
                  [`${context.key}.open`]: [...new Set([...open, node.name])],
                  [`${context.key}.x`]: undefined,
                  [`${context.key}.y`]: undefined,
                }
              : undefined,
        }),
      };
    });
    return { layers, marks, captions };
  }

  return {
    x: { title: "", extent: [0, graph.width] },
    y: { title: "", extent: [0, graph.height], isDownward: true },
    keys,
    note: notes.filter(Boolean).join(" "),
    height: Math.min(TALLEST, Math.max(160, graph.height + 16)),
    hint: hints.filter(Boolean).join(" "),
    focus: graph.nodes.find((node) => node.critical),
    isMap: true,
    controls: controlsOf(data, context.key, open),
    draw,
  };
}
