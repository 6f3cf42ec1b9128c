import type { Reply } from "../api";
import type { Key } from "../charts/plot";
import { layerElement } from "../charts/render";
import { button, h, svg } from "../dom";
import { cut } from "../format";
import { theme } from "../theme";

/** Drawn around the origin. */
export function swatch(key: Key): SVGPathElement {
  const plain = key.stroke ? "M-8 0h16" : key.fill ? "M-5-5h10v10h-10z" : "M-4 0l3 3l5-7";
  const path = key.symbol ? `M0 0${key.symbol}` : plain;
  const isBare = !key.fill && !key.stroke;
  return layerElement({
    ...key,
    path,
    width: isBare ? 1.5 : 2.2,
    stroke: isBare ? theme().faint : key.stroke,
  });
}

/** A lone series needs a legend too, unless the y axis has its name. */
export function hasLegend(reply: Reply, keys: Key[]): boolean {
  return keys.length > 1 || !!reply.chart.series;
}

/** A click hides or shows one, and with Alt or Shift shows it alone. */
export function legend(
  keys: Key[],
  hidden: Set<string>,
  onChoice: (hidden: string[]) => void,
): HTMLElement[] {
  const names = keys.map((key) => key.name);
  const toggles = keys.map((key) => {
    const isWorker = (each: Key): boolean => !each.fill && !each.stroke;
    const onclick = (event: MouseEvent): void =>
      onChoice(
        event.altKey || event.shiftKey
          ? keys
              .filter((each) => each !== key && isWorker(each) === isWorker(key))
              .map((each) => each.name)
          : names.filter((name) => hidden.has(name) !== (name === key.name)),
      );
    return h(
      "button",
      {
        type: "button",
        "aria-pressed": String(!hidden.has(key.name)),
        title: "Shift+click to show it alone",
        onclick,
      },
      svg(
        "svg",
        { viewBox: "-9 -6 18 12", width: 18, height: 12, "aria-hidden": "true" },
        swatch(key),
      ),
      cut(key.name, 60),
    );
  });
  return [
    ...toggles,
    ...(names.some((name) => hidden.has(name))
      ? [button("Show all", () => onChoice([]), { class: "all" })]
      : []),
  ];
}
