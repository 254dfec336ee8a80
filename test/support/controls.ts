import { runCli } from "../stack";
import { liveShop } from "./shop";

export async function shelfsync(...args) {
  const result = await runCli(args);
  expect(result).toMatchObject({ exitCode: 0 });
  return result.stdout;
}

/** Three more polls are time enough for a lane to have sent a row, had it been allowed to. */
export async function staysOwed(shop, channel, sku, value) {
  await shop.ledgerHas(channel, sku, { value });
  for (let polls = 0; polls < 3; polls++) await shop.polled(channel);
  expect(await shop.ledger(channel, sku)).toMatchObject({ value, dirty: true });
  expect(await channel.shown(sku)).not.toBe(value);
}

/** Sets the kill switch with the flags that `scopeOf` gives, and expects it on the `stopped` marketplaces only. */
export async function checkKillSwitch(scopeOf, stopped) {
  const shop = await liveShop({ MUG: 10 });
  await shelfsync("stop", ...scopeOf(shop), "--reason", "a test");
  try {
    await shop.ozon.buy("MUG", 1);
    await shop.setStock({ MUG: 1 });
    await shop.holds("MUG", { onHand: 1, reserved: 1 });
    for (const channel of shop.channels) {
      await (stopped.includes(channel.marketplace)
        ? staysOwed(shop, channel, "MUG", 0)
        : channel.shows({ MUG: 0 }));
    }
  } finally {
    await shelfsync("resume", ...scopeOf(shop));
  }
  await shop.shows({ MUG: 0 });
}
