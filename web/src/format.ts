// Values as a person wants to read them.
import type { Cell, Column } from "./api";
import { capitalised } from "./dom";

const ENDINGS: Record<string, string> = { _s: "seconds", _bytes: "bytes", _pct: "percent" };
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function unitOf(column: Column): string | undefined {
  const ending = Object.keys(ENDINGS).find((each) => column.name.endsWith(each));
  return column.kind === "time" ? "time" : (column.unit ?? ENDINGS[ending ?? ""]);
}

export function label(name: string): string {
  if (["cp", "gc_s", "eta_s"].includes(name)) {
    return name.replace("_s", "").toUpperCase();
  }
  const words = name
    .replace(/_(s|bytes)$/, "")
    .replace(/_pct$/, " %")
    .replaceAll("_", " ");
  return capitalised(words);
}

const QUANTITIES: Record<string, string> = { seconds: "time", bytes: "size" };

/** A heading for each column. Two that differ only in their units get a word for those. */
export function headings(columns: Column[]): string[] {
  const plain = columns.map((column) => column.title ?? label(column.name));
  return columns.map((column, i) => {
    const isShared = plain.some((text, other) => other !== i && text === plain[i]);
    return [plain[i], isShared && QUANTITIES[unitOf(column) ?? ""]].filter(Boolean).join(" ");
  });
}

export function count(number: number, noun?: string): string {
  const digits = number.toLocaleString("en-US");
  return noun ? `${digits} ${noun}${number === 1 ? "" : "s"}` : digits;
}

function rounded(value: number): string {
  const options =
    Math.abs(value) >= 1000 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en-US", options);
}

/** The power of 1024 that suits a number of bytes, and its name. */
export function byteUnit(bytes: number): [number, string] {
  const power = Math.min(5, Math.max(0, Math.floor(Math.log2(Math.abs(bytes)) / 10)));
  return [1024 ** power, BYTE_UNITS[power] ?? ""];
}

function seconds(value: number): string {
  const size = Math.abs(value);
  if (size >= 3600) {
    return `${value < 0 ? "-" : ""}${count(Math.floor(size / 3600))} h ${Math.floor((size % 3600) / 60)} min`;
  }
  if (size > 0 && size < 0.001) {
    return `${rounded(value * 1e6)} µs`;
  }
  return size > 0 && size < 0.1
    ? `${rounded(value * 1000)} ms`
    : `${count(Number(value.toFixed(3)))} s`;
}

/** A date, or a time with no zone, is taken to be in UTC. */
export function secondsSince1970(when: string | number): number {
  if (typeof when === "number") {
    return when;
  }
  const lacksZone = /:\d\d(\.\d+)?$/.test(when) && !/[+-]\d\d:\d\d$/.test(when);
  return Date.parse(lacksZone ? `${when.replace(" ", "T")}Z` : when) / 1000;
}

export function instant(when: string | number): string {
  const date = new Date(1000 * secondsSince1970(when));
  return Number.isNaN(date.getTime()) || /^[\d-]{10}$/.test(typeof when === "string" ? when : "")
    ? String(when)
    : `${date.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function format(value: Cell | undefined, unit?: string): string {
  if (value === null || value === undefined) {
    return "–";
  }
  if (typeof value === "object") {
    return JSON.stringify(value, null, 1).replace(/\n */g, " ");
  }
  if (typeof value === "boolean") {
    return value ? "yes" : "no";
  }
  if (unit === "time") {
    return instant(value);
  }
  if (typeof value === "string") {
    return value;
  }
  if (unit === "bytes") {
    const [size, name] = byteUnit(value);
    return `${rounded(value / size)} ${name}`;
  }
  if (unit === "seconds") {
    return seconds(value);
  }
  return unit === "percent"
    ? `${rounded(value)}%`
    : Number.isInteger(value)
      ? String(value)
      : rounded(value);
}

export function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, Math.max(1, length - 1))}…` : text;
}

/** Breaks a text into lines of at most `width` letters, at spaces where it can. */
export function wrapped(text: string, width: number): string[] {
  const lines = text
    .trim()
    .replace(/\s+/g, " ")
    .match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, "gu"));
  return lines ?? [""];
}

export const inOrder = new Intl.Collator("en", { numeric: true }).compare;
