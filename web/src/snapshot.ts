// The answers that an HTML export holds. export/html.c writes them, and says what their keys are.

const text = document.getElementById("snapshot")?.textContent;
const answers: Record<string, unknown> = text ? JSON.parse(text) : {};

export const isExport = !!text;

/** The runs whose page the file opens on. */
export const exportedRuns = Object.keys(answers)[0]?.split(" ")[0] ?? "";

/** The file has one resolution, whatever the view. */
const IGNORED = ["run", "width", "from", "to", "low", "high", "marked"];

export function heldAnswer(path: string, params: URLSearchParams): unknown {
  const runs = params.getAll("run").map((selector) => selector.replace("id:", ""));
  const kept = [...params].filter(([key]) => !IGNORED.includes(key)).map((pair) => pair.join("="));
  return answers[`${runs.join()} ${path}?${kept.join("&")}`];
}

/** Whether there is a page to link to. With a server, there always is. */
export function hasPage(kind: string, runId: number, name: string): boolean {
  const key = kind === "run" ? `${name} runs?` : `${runId} query/${kind}.around?p=name=${name}`;
  return !isExport || key in answers;
}

/** The values of a parameter for which the file holds a query's chart. */
export function heldValues(query: string, param: string): string[] {
  const start = `${exportedRuns} query/${query}?p=${param}=`;
  return Object.keys(answers).flatMap((key) =>
    key.startsWith(start) ? key.slice(start.length) : [],
  );
}
