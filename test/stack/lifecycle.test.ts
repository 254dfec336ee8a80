// The real stack, driven as a user drives it. The tests are the steps of one story, in order.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import type { RunningStatus } from "@shelfsync/local-stack";
import { Client } from "pg";

import { cliEnvironment, cliMain, runCliIn } from "./cli";
import { checkMonitoring } from "./monitoring";
import { receiveTraces } from "./traces";
import { waitFor } from "./wait-for";

/** As long as the supervisor gives a process. Other tests may be using the machine meanwhile. */
const START_TIMEOUT_MS = 180_000;
/** The first start may have to download everything. */
const FIRST_START_TIMEOUT_MS = 600_000;

// Only its owner can enter this folder, which matters when root has to run Postgres as someone else.
const home = mkdtempSync(join(tmpdir(), "shelfsync-lifecycle-"));
const env = cliEnvironment(home);

// Runs `down` when its input closes, so that not even a killed jest leaves the detached stack behind.
const janitor = spawn("sh", ["-c", 'read -r line; exec "$0" "$1" down', process.execPath, cliMain], {
  env,
  detached: true,
  stdio: ["pipe", "ignore", "ignore"],
});

let traces: Awaited<ReturnType<typeof receiveTraces>>;

beforeAll(async () => {
  traces = await receiveTraces();
});

afterAll(async () => {
  janitor.stdin.end();
  await once(janitor, "exit");
  traces.stop();
  rmSync(home, { recursive: true, force: true });
});

async function shelfsync(...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await runCliIn(home, args, { env: traces.env });
  if (exitCode !== 0) throw new Error(`shelfsync ${args.join(" ")} exited with ${exitCode}:\n${stderr}`);
  return stdout;
}

const status = async (): Promise<RunningStatus> => JSON.parse(await shelfsync("status", "--json"));
const pidsOf = (stack: RunningStatus): number[] => stack.processes.map(({ pid }) => pid);

function stillRunning(pids: number[]): string[] {
  const { stdout } = spawnSync("ps", ["-o", "stat=,pid=,comm=", "-p", pids.join(",")], { encoding: "utf8" });
  return stdout.split("\n").filter((line) => /^\s*[^Z\s]/.test(line));
}

async function sql(stack: RunningStatus, text: string, values: unknown[] = []): Promise<unknown[]> {
  const client = new Client(stack.databaseUrl);
  client.on("error", () => undefined);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

const STILL = "tenant_id = 'demo' AND sku = 'DEMO-STILL' AND warehouse = 'main'";

async function expectStockToFollow(stack: RunningStatus, onHand: number): Promise<void> {
  await waitFor(() => sql(stack, `UPDATE catalog.stock_levels SET on_hand = $1 WHERE ${STILL}`, [onHand]));
  await waitFor(async () => {
    const response = await fetch(`${stack.sandboxUrl}/_sandbox/offers?sku=DEMO-STILL`);
    const offers = (await response.json()) as { marketplace: string; quantity: number }[];
    expect(Object.fromEntries(offers.map(({ marketplace, quantity }) => [marketplace, quantity]))).toEqual({
      ...Object.fromEntries(
        ["ozon", "wildberries", "yandex-market", "bol", "amazon"].map((name) => [name, onHand]),
      ),
      marktplaats: 1,
    });
  }, 100_000);
}

const keyOfHome = (): string => JSON.parse(readFileSync(join(home, "home.json"), "utf8")).encryptionKey;

let first: RunningStatus;

test(
  "up --detach --demo returns with everything running, and stock follows an UPDATE",
  async () => {
    await shelfsync("up", "--detach", "--demo");
    first = await status();
    expect(first).toMatchObject({ state: "ready", apiUrl: expect.stringContaining("127.0.0.1") });
    expect(first.processes.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["postgres", "kafka", "connect", "registry", "sandbox", "stock-sync", "demo"]),
    );
    await expectStockToFollow(first, 17);
  },
  FIRST_START_TIMEOUT_MS,
);

test("a change can be followed in one trace, and every dashboard panel has data", async () => {
  await checkMonitoring(first, traces, (text) => sql(first, text));
}, 300_000);

test("a second up changes nothing", async () => {
  expect(await shelfsync("up", "--detach", "--demo")).toContain("already running");
  expect(await runCliIn(home, ["up"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("already"),
  });
  expect((await status()).supervisorPid).toBe(first.supervisorPid);
});

test("killed processes return, and stock follows again", async () => {
  const victims = first.processes.filter(({ name }) => ["postgres", "registry", "stock-sync"].includes(name));
  for (const { pid } of victims) process.kill(pid, "SIGKILL");
  await waitFor(async () => {
    const { processes } = await status();
    for (const { name, pid } of victims) {
      expect(processes.find((found) => found.name === name && found.pid !== pid)).toBeDefined();
    }
  });
  await expectStockToFollow(first, 23);
});

test("down leaves nothing, even after the supervisor was killed", async () => {
  const before = await status();
  process.kill(before.supervisorPid!, "SIGKILL");
  await shelfsync("down");
  expect(stillRunning(pidsOf(before))).toEqual([]);
  expect(await status()).toMatchObject({ state: "stopped", processes: [] });
});

test(
  "up again keeps the data, the key and the addresses, and Ctrl-C leaves nothing",
  async () => {
    const key = keyOfHome();
    const up = spawn(process.execPath, [cliMain, "up", "--demo"], { env });
    const exit = once(up, "exit");
    let output = "";
    for (const stream of [up.stdout, up.stderr]) stream.on("data", (chunk) => (output += chunk));
    await waitFor(() => expect(output).toContain("Shelfsync is running."), START_TIMEOUT_MS);

    const second = await status();
    expect(second).toMatchObject({ databaseUrl: first.databaseUrl, sandboxUrl: first.sandboxUrl });
    expect(keyOfHome()).toBe(key);
    expect(await sql(second, `SELECT on_hand::int FROM catalog.stock_levels WHERE ${STILL}`)).toEqual([
      { on_hand: 23 },
    ]);
    await expectStockToFollow(second, 31);

    up.kill("SIGINT");
    expect(await exit).toEqual([0, null]);
    expect(stillRunning([second.supervisorPid!, ...pidsOf(second)])).toEqual([]);
  },
  2 * START_TIMEOUT_MS,
);
