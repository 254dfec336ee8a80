// The test stack has one more line in the registry and in the sandbox's list: see test/seventh-marketplace.

import { api } from "../support/api";
import { routesOf } from "../support/onboarding";
import { emptyShop, FAST } from "../support/shop";
import { waitFor } from "../stack";

test("a marketplace that only the registry knows goes from connecting to confirmed writes", async () => {
  expect((await api("GET", "/marketplaces")).items).toContainEqual(
    expect.objectContaining({
      id: "bazaar",
      displayName: "The Bazaar",
      fields: [expect.objectContaining({ name: "token", label: "Shop token" })],
    }),
  );

  const shop = await emptyShop();
  await shop.addProducts({ MUG: 8 }, 110_000);
  const channel = await shop.addChannel("bazaar", [{ sku: "MUG", quantity: 5, priceMinor: 100_000 }], {
    speed: FAST,
  });
  await shop.connect(channel);
  const { call, shows } = routesOf(shop, channel);
  await call("PATCH", "", { settleTimeSeconds: 0 });
  await call("POST", "/dry-run");
  await shows("/go-live", { ready: true });
  expect(await channel.offer("MUG")).toMatchObject({ quantity: 5, priceMinor: 100_000 });

  await call("POST", "/go-live", { kinds: ["stock", "price"] });
  await shop.ledgerHas(channel, "MUG", { status: "confirmed", confirmed_value: 8 });
  await shop.ledgerHas(channel, "MUG", { status: "confirmed", confirmed_value: 110_000 }, "price");
  expect(await channel.offer("MUG")).toMatchObject({ quantity: 8, priceMinor: 110_000 });

  await shop.setStock({ MUG: 0 });
  await waitFor(async () => expect(await channel.written("MUG")).toEqual([8, 0]));
});
