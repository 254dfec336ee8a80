// The real stack, driven as a user drives it. The tests are the steps of one story, in order.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import type { RunningStatus } from "@shelfsync/local-stack";
import { Client } from "pg";

import { offersXml, OneC } from "../../apps/cli/src/demo/one-c";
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

test("a count in 1C, in a feed and in MoySklad reaches each seller's marketplaces", async () => {
  const sandbox = `${first.sandboxUrl}/_sandbox`;
  const healthy = "SELECT tenant_id, kind FROM api.source_statuses WHERE health = 'ok' ORDER BY 1";
  await waitFor(async () =>
    expect((await sql(first, healthy)).map(Object.values)).toEqual([
      ["demo-garden", "feed"],
      ["demo-paper", "moysklad"],
      ["demo-toys", "commerceml"],
    ]),
  );
  const oneC = new OneC(`${first.apiUrl}/v1/tenants/demo-toys/commerceml`, first.apiKey);
  // The demo's own exchange may cut in.
  await waitFor(() =>
    oneC.sendCatalog({ "offers.xml": offersXml([{ id: "YOYO", article: "YOYO", total: 200 }]) }),
  );
  const feed = await (await fetch(`${sandbox}/files/demo-garden.csv`)).text();
  await fetch(`${sandbox}/files/demo-garden.csv`, {
    method: "PUT",
    body: feed.replace(/GLOVES,\d+/, "GLOVES,200"),
  });
  await fetch(`${sandbox}/accounts/demo-paper-moysklad/actions/items`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ items: [{ key: "PENCILS", stock: { main: 200 } }] }),
  });
  await shelfsync("source", "run", "feed", "--tenant", "demo-garden");

  // None had over 60, and the buyers go on buying.
  await waitFor(async () => {
    for (const sku of ["YOYO", "GLOVES", "PENCILS"]) {
      const offers = await (await fetch(`${sandbox}/offers?sku=${sku}`)).json();
      expect([sku, ...offers.map(({ quantity }) => quantity > 150)]).toEqual([sku, true, true]);
    }
  }, 100_000);
}, 200_000);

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
