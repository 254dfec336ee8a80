import { waitFor } from "../stack";
import { api } from "../support/api";
import { watchTopics } from "../support/kafka";
import { pricedShop } from "../support/priced-shop";

const [INVENTORY, CHANGES] = ["shelfsync.inventory.v1", "shelfsync.changes.v1"];

test("a rename writes nothing to a marketplace, retires the old SKU, and its open order still ships", async () => {
  const shop = await pricedShop({ MUG: 1000 }, { marketplaces: ["ozon"] });
  const { ozon } = shop;
  const order = await ozon.buy("MUG", 3);
  await shop.ledgerHas(ozon, "MUG", { confirmed_value: 7, dirty: false });
  const topics = await watchTopics([INVENTORY, CHANGES], shop.id);
  try {
    const versionsOf = (sku) =>
      shop.sql(
        "SELECT kind, value, changed_version FROM delivery.ledger WHERE (tenant_id, sku) = ($1, $2) ORDER BY kind",
        sku,
      );
    const before = await versionsOf("MUG");

    await api("POST", `/tenants/${shop.id}/products/rename`, { items: [{ sku: "MUG", newSku: "CUP" }] });

    await waitFor(async () => expect(await versionsOf("CUP")).toEqual(before));
    await waitFor(() =>
      expect(Object.fromEntries(topics.of(INVENTORY).map((record) => [record.sku, record]))).toMatchObject({
        MUG: { retired: true },
        CUP: { retired: false, warehouses: [{ onHand: 10, reserved: 3, available: 7 }] },
      }),
    );
    await ozon.act(order, "ship");
    await shop.holds("CUP", { onHand: 7, reserved: 0 });
    await shop.shows({ MUG: 7 });
    // The rename and the shipment are news. The history that was carried is not told again.
    await waitFor(() => {
      const told = topics.of(CHANGES).filter(({ sku }) => sku === "CUP");
      expect(told.map(({ table }) => table).sort()).toEqual(["products", "reservations", "stock_levels"]);
    });
  } finally {
    await topics.stop();
  }
});
