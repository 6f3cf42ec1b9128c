// The marks along an axis, and its title with the unit.
import { scaleLinear, scaleUtc } from "d3-scale";
import { byteUnit } from "../format";
import type { Range } from "../view";
import type { Axis } from "./plot";

export const DAY = 86400;

export interface Ticks {
  title: string;
  marks: { at: number; text: string }[];
}

/** The size of the unit that an axis counts in, and its name. */
export function unitOfAxis(axis: Axis, [from, to]: Range): [number, string] {
  const largest = Math.max(Math.abs(from), Math.abs(to));
  switch (axis.unit) {
    case "bytes":
      return byteUnit(largest);
    case "seconds":
      return largest < 0.1 ? [1e-3, "ms"] : to - from > 36000 ? [3600, "h"] : [1, "s"];
    case "percent":
      return [1, axis.title.endsWith("%") ? "" : "%"];
    default:
      return [1, axis.unit ?? ""];
  }
}

/** At round instants, with only the parts that tell them apart. The title has the rest. */
function timeTicks({ title, isWhole }: Axis, [from, to]: Range, most: number): Ticks {
  const dates = scaleUtc([from * 1000, to * 1000], [0, 1])
    .ticks(Math.max(2, most / 1.6))
    .filter((date) => !isWhole || date.getTime() % (1000 * DAY) === 0);
  const texts = dates.map((date) => date.toISOString().replace("T", " "));
  const areAll = (ending: string): boolean => texts.every((text) => text.endsWith(ending));
  const end = areAll("00:00:00.000Z") ? 10 : areAll(":00.000Z") ? 16 : areAll(".000Z") ? 19 : 23;
  const days = new Set(texts.map((text) => text.slice(0, 10)));
  const start = end === 10 ? 0 : days.size === 1 ? 11 : 5;
  const shared = texts[0]?.slice(0, Math.max(0, start - 1));
  return {
    title: `${title} (${[shared, "UTC"].filter(Boolean).join(", ")})`,
    marks: dates.map((date, i) => ({
      at: date.getTime() / 1000,
      text: texts[i]?.slice(start, end) ?? "",
    })),
  };
}

export function ticksOf(axis: Axis, range: Range, most: number): Ticks {
  if (axis.ticks) {
    const inside = axis.ticks.filter(({ at }) => at >= range[0] && at <= range[1]);
    const every = Math.ceil(inside.length / most);
    return { title: axis.title, marks: inside.filter((_, i) => i % every === 0) };
  }
  if (axis.unit === "time") {
    return timeTicks(axis, range, most);
  }
  const [size, name] = unitOfAxis(axis, range);
  const scale = scaleLinear([range[0] / size, range[1] / size], [0, 1]);
  const text = scale.tickFormat(most, ",~f");
  const marks = scale.ticks(most).map((at) => ({ at: at * size, text: text(at) }));
  return {
    title: name ? `${axis.title} (${name})` : axis.title,
    marks: marks.filter(({ at }) => !axis.isWhole || size > 1 || Number.isInteger(at)),
  };
}
