import { runCli, waitFor } from "../stack";
import { checkKillSwitch, shelfsync, staysOwed } from "../support/controls";
import { logLines } from "../support/processes";
import { emptyShop, liveChannel, liveShop } from "../support/shop";

test.concurrent(
  "a new account is connected and linked by command, and starts in dry-run while its orders come in",
  async () => {
    const shop = await emptyShop();
    await shop.addProducts({ MUG: 10 });
    const channel = await shop.addChannel("wildberries", [{ sku: "MUG", quantity: 3 }, { sku: "mug" }]);
    const account = ["--tenant", shop.id, "--account", channel.name];
    const connect = (input) =>
      runCli(["connect", ...account, "--marketplace", "wildberries", "--sandbox"], { input });

    const refused = await connect(`{"token": "${channel.credentials.token}"`);
    expect(refused.exitCode).toBe(2);
    expect(refused.stderr).not.toContain(channel.credentials.token.slice(0, 10));
    expect((await connect(JSON.stringify(channel.credentials))).stdout).toContain(channel.locations[0].id);
    expect((await runCli(["link", ...account, "--map", `mian=${channel.locations[0].id}`])).stderr).toContain(
      "no warehouse mian",
    );
    expect(await shelfsync("link", ...account, "--map", `main=${channel.locations[0].id}`)).toContain(
      "1 of 2 offers are linked",
    );

    await channel.buy("MUG", 1);
    await shop.ledgerHas(channel, "MUG", {
      value: 9,
      status: "dry-run",
      dirty: false,
      confirmed_version: null,
    });
    await waitFor(() =>
      expect(logLines("stock-sync", shop.id)).toContainEqual(
        expect.objectContaining({ value: 9, status: "dry-run" }),
      ),
    );
    expect(await channel.stockCalls()).toEqual([]);
    await shop.setAccounts("stock_mode = 'live'");
    await shop.shows({ MUG: 9, mug: 0 });
  },
);

test.concurrent("G11: a listing's mode overrides its account's, either way", async () => {
  const { shop, channel } = await liveChannel("wildberries", { DRY: 10, OFF: 10, LIVE: 10 });
  await shop.sql(
    "UPDATE catalog.listings SET stock_mode = CASE sku WHEN 'DRY' THEN 'dry-run' WHEN 'OFF' THEN 'unmanaged' END WHERE tenant_id = $1",
  );
  await shop.setStock({ DRY: 0, OFF: 0, LIVE: 0 });
  await shop.shows({ DRY: 10, OFF: 10, LIVE: 0 });

  await shop.setAccounts("stock_mode = 'unmanaged'");
  await shop.sql("UPDATE catalog.listings SET stock_mode = 'live' WHERE tenant_id = $1 AND sku = 'DRY'");
  await shop.sql("DELETE FROM catalog.listings WHERE tenant_id = $1 AND sku = 'OFF'");
  await shop.setStock({ DRY: 4, LIVE: 4 });
  await shop.shows({ DRY: 4, OFF: 10, LIVE: 0 });
  expect(await channel.written("OFF")).toEqual([10]);
});

test.concurrent("G11: zeros only lets sell-outs through and nothing else", async () => {
  const { shop, channel } = await liveChannel("ozon", { MUG: 10, JUG: 10 });
  await shelfsync("zeros-only", "--tenant", shop.id);
  await shop.setStock({ MUG: 0, JUG: 20 });
  await channel.shows({ MUG: 0 });
  await staysOwed(shop, channel, "JUG", 20);
  await shelfsync("resume", "--tenant", shop.id);
  await shop.shows({ JUG: 20 });
});

test.concurrent(
  "G11: off sale and pausing zero the listings, and lifting them brings the stock back",
  async () => {
    const shop = await liveShop({ MUG: 10, JUG: 10 });
    await shelfsync("off-sale", "--tenant", shop.id, "--account", shop.ozon.name);
    await shop.sql("UPDATE catalog.listings SET paused = true WHERE tenant_id = $1 AND sku = 'JUG'");
    await shop.ozon.shows({ MUG: 0, JUG: 0 });
    await shop.wildberries.shows({ MUG: 10, JUG: 0 });
    await shelfsync("resume", "--tenant", shop.id, "--account", shop.ozon.name);
    await shop.sql("UPDATE catalog.listings SET paused = false WHERE tenant_id = $1");
    await shop.shows({ MUG: 10, JUG: 10 });
  },
);

test.concurrent("G11: a detached account is zeroed once, or left as it is", async () => {
  const shop = await liveShop({ MUG: 10 });
  await shop.setAccounts("detached = CASE marketplace WHEN 'ozon' THEN 'zero' ELSE 'leave' END");
  await shop.ledgerHas(shop.ozon, "MUG", { retired: true, confirmed_value: 0 });
  await shop.ledgerHas(shop.wildberries, "MUG", { retired: true, dirty: false });

  await shop.ozon.edit("MUG", { quantity: 7 });
  await shop.ozon.buy("MUG", 1);
  await waitFor(async () => expect((await shop.ledger(shop.ozon, "MUG")).order_sequence).toBeGreaterThan(0));
  expect(await shop.ledger(shop.ozon, "MUG")).toMatchObject({ dirty: false });
  expect([await shop.ozon.shown("MUG"), await shop.wildberries.shown("MUG")]).toEqual([6, 10]);
});

test.concurrent.each([
  ["a tenant", (shop) => ["--tenant", shop.id], ["ozon", "wildberries"]],
  ["an account", (shop) => ["--tenant", shop.id, "--account", shop.wildberries.name], ["wildberries"]],
])("G11: the kill switch for %s stops even zeros, while orders still come in", (_, scopeOf, stopped) =>
  checkKillSwitch(scopeOf, stopped),
);
