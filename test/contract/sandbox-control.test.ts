import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { startSandbox } from "@shelfsync/sandbox";

import { type Answer, Harness, send, type Wire } from "./sandbox-harness";

const box = new Harness("ozon");

function write(stock: number): Promise<Answer> {
  const { clientId, apiKey } = box.account.credentials;
  const stocks = ["A", "B"].map((offer_id) => ({ offer_id, stock, warehouse_id: box.locationId }));
  return send(
    `${box.url}/api-seller.ozon.ru/v2/products/stocks`,
    "POST",
    { stocks },
    { "Client-Id": clientId, "Api-Key": apiKey },
  );
}

async function untilACallWaits(): Promise<void> {
  while ((await box.control("GET", "/faults"))[0].waiting === 0);
}

test("a sale beyond the shown quantity needs force, and a refused basket takes nothing", async () => {
  await box.open();
  const lines = [
    { sku: "A", quantity: 1 },
    { sku: "B", quantity: 11 },
  ];
  const replies = await box.control("POST", "/orders", [
    { account: "shop", lines },
    { account: "shop", lines, force: true },
  ]);
  expect(replies).toMatchObject([{ status: 409 }, { parts: [{ lines }] }]);
  expect(await box.control("GET", "/offers")).toMatchObject([{ quantity: 9 }, { quantity: 0 }]);
  expect(await box.control("GET", "/orders?sku=B")).toHaveLength(1);
});

test("a misspelt field or switch is refused", async () => {
  await box.open();
  await expect(box.edit({ quantty: 1 })).rejects.toThrow(/400.*quantty/);
  await expect(box.control("PATCH", "/accounts/shop", { behaviour: { shortPage: true } })).rejects.toThrow(
    /400.*shortPage/,
  );
});

test.each([
  ["overwrite", 8],
  ["net", 5],
])("a delayed write of 8 meets a sale of 3: %s", async (delayedWrites, expected) => {
  await box.open({ applyDelayMs: 5000, behaviour: { delayedWrites } });
  await box.buy(1);
  await write(8);
  await box.buy(3);
  box.nowMs += 5000;
  const changes: Wire[] = await box.control("GET", "/changes?sku=A");
  expect(changes.slice(-2)).toMatchObject([
    { cause: "order", to: 6 },
    { cause: "api", to: expected },
  ]);
});

test.each([
  [{ kind: "status", status: 500 }, { status: 500 }, 10],
  [{ kind: "throttle" }, { status: 429 }, 10],
  [{ kind: "garbage" }, { status: 200, body: expect.any(String) }, 1],
  [{ kind: "ignore" }, { body: { result: [{ updated: true }, { updated: true }] } }, 10],
  [{ kind: "omit-item", sku: "A" }, { body: { result: [{ offer_id: "B" }] } }, 10],
])("the fault %j strikes as often as asked", async (fault, reply, quantity) => {
  await box.open();
  await box.fault({ ...fault, path: "/products/stocks", count: 1 });
  expect(await write(1)).toMatchObject(reply);
  expect((await box.shown()).quantity).toBe(quantity);
  box.nowMs += 30_000;
  await write(2);
  expect((await box.shown()).quantity).toBe(2);
  const [first, second] = await box.control("GET", "/calls?account=shop");
  expect(first.fault).toBe(fault.kind);
  expect(await box.control("GET", `/calls?since=${first.seq}`)).toEqual([second]);
});

test("an error can echo the key", async () => {
  await box.open();
  await box.fault({ kind: "echo-credentials" });
  expect((await write(1)).body.message).toContain(box.account.credentials.apiKey);
});

test.each([
  ["hold", 200, 1],
  ["hang", "dropped", 10],
])("a call under %s waits until the fault is cleared", async (kind, outcome, quantity) => {
  await box.open();
  await box.fault({ kind });
  const pending = write(1).then(
    ({ status }) => status,
    () => "dropped",
  );
  await untilACallWaits();
  expect((await box.shown()).quantity).toBe(10);
  await box.control("DELETE", "/faults?account=shop");
  expect([await pending, (await box.shown()).quantity]).toEqual([outcome, quantity]);
});

test.each([5000, undefined])("a write whose connection dropped lands late (delayMs %s)", async (delayMs) => {
  await box.open();
  await box.fault({ kind: "late-apply", delayMs });
  await expect(write(1)).rejects.toThrow("fetch failed");
  expect((await box.shown()).quantity).toBe(10);
  if (delayMs) box.nowMs += delayMs;
  else await box.control("POST", "/faults/release");
  expect((await box.shown()).quantity).toBe(1);
});

test("a change names the call that asked for it, however late it is applied", async () => {
  await box.open();
  await box.control("PATCH", "/accounts/shop", { applyDelayMs: 1000 });
  await box.fault({ kind: "late-apply", delayMs: 5000 });
  await expect(write(1)).rejects.toThrow("fetch failed");
  box.nowMs += 5000;
  await box.shown();
  box.nowMs += 1000;
  await box.control("POST", "/orders", { account: "shop", sku: "A", quantity: 1 });
  const [{ seq }] = await box.control("GET", "/calls");
  const changes: Wire[] = await box.control("GET", "/changes?sku=A");
  expect(changes.slice(-2).map(({ cause, call }) => [cause, call])).toEqual([
    ["api", seq],
    ["order", undefined],
  ]);
});

test("state and order ids survive a crash in mid-write, and another format is refused", async () => {
  const root = mkdtempSync(join(tmpdir(), "sandbox-"));
  const [live, crashed] = [join(root, "live"), join(root, "crashed")];
  const purchase = { account: "wb", sku: "A", quantity: 2 };
  const before = await startSandbox({ dataDir: live });
  await send(`${before.url}/_sandbox/accounts`, "POST", { marketplace: "wildberries", name: "wb" });
  await send(`${before.url}/_sandbox/offers`, "POST", { account: "wb", offers: [{ sku: "A", quantity: 9 }] });
  const first = (await send(`${before.url}/_sandbox/orders`, "POST", purchase)).body;
  // Copied before the close, so it holds just what a kill would leave.
  cpSync(live, crashed, { recursive: true });
  await before.close();
  appendFileSync(join(crashed, "state.jsonl"), '[["counters","key",');

  const after = await startSandbox({ dataDir: crashed });
  const second = (await send(`${after.url}/_sandbox/orders`, "POST", purchase)).body;
  const offers = (await send(`${after.url}/_sandbox/offers`, "GET")).body;
  await after.close();
  expect(Number(second.id)).toBeGreaterThan(Number(first.parts[1].id));
  expect(offers).toMatchObject([{ quantity: 5 }]);

  writeFileSync(join(crashed, "state.jsonl"), '{"format":99}\n');
  await expect(startSandbox({ dataDir: crashed })).rejects.toThrow(/format/);
  rmSync(root, { recursive: true });
});

test("a Wildberries offer that format 1 stored as archived opens on sale", async () => {
  const dataDir = mkdtempSync(join(tmpdir(), "sandbox-"));
  const before = await startSandbox({ dataDir });
  await send(`${before.url}/_sandbox/accounts`, "POST", { marketplace: "wildberries", name: "wb" });
  await send(`${before.url}/_sandbox/offers`, "POST", { account: "wb", offers: [{ sku: "A", quantity: 9 }] });
  await before.close();
  const file = join(dataDir, "state.jsonl");
  const stored = readFileSync(file, "utf8");
  expect(stored).toContain('"archived":false');
  writeFileSync(file, stored.replaceAll('"archived":false', '"archived":true'));

  const after = await startSandbox({ dataDir });
  await send(`${after.url}/_sandbox/orders`, "POST", { account: "wb", sku: "A", quantity: 1 });
  const offers = (await send(`${after.url}/_sandbox/offers`, "GET")).body;
  await after.close();
  rmSync(dataDir, { recursive: true });
  expect(offers).toMatchObject([{ quantity: 8 }]);
});
