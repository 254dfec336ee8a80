import { charges, pricedShop, setPrices } from "../support/priced-shop";

test.concurrent(
  "a tag's rule and a holiday reach the marketplace, and the holiday ends by the clock",
  async () => {
    const shop = await pricedShop({ MUG: 1000, JUG: 1000 }, { marketplaces: ["ozon"] });
    await shop.sql(
      `INSERT INTO catalog.product_rules (tenant_id, account, kind, name, stock_cap, markup_percent)
     SELECT tenant_id, id, 'tag', 'glass', 3, 10 FROM catalog.accounts WHERE tenant_id = $1`,
    );
    await shop.sql("UPDATE catalog.products SET tags = '{glass}' WHERE (tenant_id, sku) = ($1, 'MUG')");
    await shop.shows({ MUG: 3, JUG: 10 });
    await charges(shop, { MUG: 1100, JUG: 1000 });

    await shop.sql(
      "INSERT INTO catalog.holidays VALUES ($1, now() + interval '0.5 seconds', now() + interval '1 day')",
    );
    await shop.shows({ MUG: 0, JUG: 0 });
    await setPrices(shop, { JUG: 1200 });
    await shop.sql("UPDATE catalog.holidays SET ends_at = now() + interval '1 second' WHERE tenant_id = $1");
    await shop.shows({ MUG: 3, JUG: 10 });
    await charges(shop, { MUG: 1100, JUG: 1200 });
  },
);
