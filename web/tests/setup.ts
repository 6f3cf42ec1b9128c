// Fills a throwaway warehouse and serves it, for all the tests.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const MARKUP = "<img src=x onerror=alert(1)>";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = process.env.RUNSILO ?? join(ROOT, "build/runsilo");
const SAMPLES = join(process.env.RUNSILO_SHARED ?? join(ROOT, "../shared"), "samples");
export const HAS_SAMPLES = existsSync(SAMPLES);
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

/** The tests know these by the ids of SAMPLE in page.ts. */
function loadSamples(): void {
  for (const name of ["failures", "killed", "stuck"]) {
    runsilo("load", join(SAMPLES, `taskvine/${name}.tar.zst`));
  }
  for (const path of [
    "kepler/align-pn.sql",
    "flink/0f0b3ddfd85118750ccb5b0dbffa2bab",
    "pegasus/p5-subworkflow.tar.zst",
    "snailtrail/straggler.msgpack",
    "twins/spark-skew.tar.zst",
  ]) {
    runsilo("load", join(SAMPLES, path));
  }
  runsilo("load", join(ROOT, "examples/scaling.tar.zst"));
  runsilo("load", join(ROOT, "tests/golden/right_size/input"), "--name", "sized");
}

/** Gives the address of a new warehouse's page, and what stops both. */
async function serve(home: string, fill: () => void): Promise<[string, () => Promise<void>]> {
  process.env.RUNSILO_HOME = home;
  fill();
  const server = spawn(BINARY, ["serve", "--port", "0", "--base-url", "/silo"]);
  const [printed] = await once(server.stdout, "data");
  const stop = async (): Promise<void> => {
    server.kill();
    await once(server, "exit");
    process.env.RUNSILO_HOME = home;
    runsilo("db", "stop");
  };
  return [String(printed).split("\n")[0], stop];
}

export default async function setUp(): Promise<() => Promise<void>> {
  const scratch = mkdtempSync(join(tmpdir(), "runsilo-page-"));
  Object.assign(process.env, { SCRATCH: scratch, RUNSILO_DB: "" });
  mkdirSync(join(scratch, "own"));
  process.env.RUNSILO_QUERIES = "";
  const [ofSamples, stopSamples] = await serve(
    join(scratch, "samples"),
    () => HAS_SAMPLES && loadSamples(),
  );
  process.env.RUNSILO_QUERIES = join(scratch, "own");
  const [address, stop] = await serve(join(scratch, "home"), () => load(scratch));
  Object.assign(process.env, { ADDRESS: address, SAMPLES_ADDRESS: ofSamples });
  return async () => {
    await stop();
    await stopSamples();
    rmSync(scratch, { recursive: true });
  };
}
