// Fills a throwaway warehouse and serves it, for all the tests.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const MARKUP = "<img src=x onerror=alert(1)>";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = process.env.RUNSILO ?? join(ROOT, "build/runsilo");
const TINY = join(ROOT, "tests/data/taskvine/tiny");

export function runsilo(...words: string[]): string {
  return execFileSync(BINARY, words, { encoding: "utf8", stdio: "pipe" });
}

/** Task n runs for 50 ms from n / 10 s, but task 4000 for 90 ms, and task 5000 fails. */
function chain(): string {
  const start = 1_700_000_000e6;
  const lines = [
    `${start} 1 MANAGER 1 START 0`,
    `${start} 1 WORKER worker-w CONNECTION 10.0.0.1:1`,
  ];
  for (let n = 1; n <= 6000; n++) {
    const at = start + n * 1e5;
    const [from, to] = [1e3, n === 4000 ? 91e3 : 51e3].map((us) => ((at + us) / 1e6).toFixed(6));
    const code = n === 5000 ? 1 : 0;
    lines.push(
      `${at} 1 TASK ${n} READY link FIRST_RESOURCES 1 {}`,
      `${at} 1 TASK ${n} RUNNING worker-w FIRST_RESOURCES {}`,
      `${at + 92e3} 1 TASK ${n} RETRIEVED SUCCESS ${code} {} {"time_worker_start":[${from},"s"],"time_worker_end":[${to},"s"]}`,
      `${at + 93e3} 1 TASK ${n} DONE SUCCESS ${code} `,
    );
  }
  return `${lines.join("\n")}\n${start + 601e6} 1 MANAGER 1 END 0\nnot a record\n`;
}

/** The tests know the runs by these ids: see RUN in page.ts. */
function load(scratch: string): void {
  const renamed = runsilo("parse", TINY)
    .replaceAll('task.id="1"', `task.id="${MARKUP}"`)
    .replaceAll("=beta:1002", `="${MARKUP}"`)
    .replaceAll("data.id=use", `data.id="${MARKUP}"`);
  mkdirSync(join(scratch, "chain/vine-logs"), { recursive: true });
  writeFileSync(join(scratch, "chain/vine-logs/transactions"), chain());
  writeFileSync(join(scratch, "renamed.bp"), renamed);
  runsilo("load", TINY, "--tag", "size=4");
  runsilo("load", join(ROOT, "examples/mapreduce.tar.zst"), "--tag", "size=297");
  runsilo("load", join(ROOT, "tests/data/dagman/tiny"), "--name", "dag");
  runsilo("load", join(scratch, "chain"));
  runsilo("load", join(scratch, "renamed.bp"), "--name", MARKUP);
  for (const folder of ["chrome/relay", "spark/tiny", "flink", "chrome/loop"]) {
    runsilo("load", join(ROOT, "tests/data", folder));
  }
  runsilo("load", join(ROOT, "tests/data/kepler/tiny"), "--name", "actors");
}

export default async function setUp(): Promise<() => Promise<void>> {
  const scratch = mkdtempSync(join(tmpdir(), "runsilo-page-"));
  Object.assign(process.env, {
    SCRATCH: scratch,
    RUNSILO_HOME: join(scratch, "home"),
    RUNSILO_QUERIES: join(scratch, "own"),
    RUNSILO_DB: "",
  });
  mkdirSync(join(scratch, "own"));
  load(scratch);
  const server = spawn(BINARY, ["serve", "--port", "0", "--base-url", "/silo"]);
  const [printed] = await once(server.stdout, "data");
  process.env.ADDRESS = String(printed).split("\n")[0];
  return async () => {
    server.kill();
    await once(server, "exit");
    runsilo("db", "stop");
    rmSync(scratch, { recursive: true });
  };
}
