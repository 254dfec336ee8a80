import { checkKillSwitch, staysOwed } from "../../support/controls";
import { whileFrozen } from "../../support/processes";
import { database, FAST, liveChannel } from "../../support/shop";

test.each([
  ["everything", () => [], ["ozon", "wildberries"]],
  ["a marketplace", () => ["--marketplace", "ozon"], ["ozon"]],
])("G11: the kill switch for %s stops even zeros, while orders still come in", (_, scopeOf, stopped) =>
  checkKillSwitch(scopeOf, stopped),
);

test("G11: leaving live mode takes effect at once, without the bridge", async () => {
  const { shop, channel } = await liveChannel("wildberries", { MUG: 10 }, { speed: FAST });
  await shop.sql("INSERT INTO catalog.controls (action, tenant_id) VALUES ('stop', $1)");
  await shop.setStock({ MUG: 0 });
  await shop.ledgerHas(channel, "MUG", { value: 0 });
  await whileFrozen("cdc-bridge", async () => {
    await shop.setAccounts("stock_mode = 'dry-run'");
    await database.rows("DELETE FROM catalog.controls WHERE tenant_id = $1", [shop.id]);
    await staysOwed(shop, channel, "MUG", 0);
  });
  await shop.ledgerHas(channel, "MUG", { status: "dry-run", dirty: false }, "stock", 60_000);
  expect(await channel.shown("MUG")).toBe(10);
});
