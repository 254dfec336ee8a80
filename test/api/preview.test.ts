import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { runCli } from "../stack";
import { api } from "../support/api";
import { emptyShop } from "../support/shop";

const folder = mkdtempSync(join(tmpdir(), "shelfsync-preview-"));
afterAll(() => rmSync(folder, { recursive: true }));

const csv = (rows) => Buffer.from(["sku,title,price,on_hand", ...rows, ""].join("\n"));
const send = (shop, route, rows) => api("POST", `/tenants/${shop.id}/${route}`, csv(rows));

test.concurrent(
  "a misread price comes first, however far down it is and however much else changes",
  async () => {
    const shop = await emptyShop();
    const mugs = (onHand) => Array.from({ length: 700 }, (_, n) => `s${n},Mug,100,${onHand}`);
    await send(shop, "imports?wait=true", [...mugs(5), "PAN,Pan,100,1", "OVEN,Oven,1299,3"]);
    const rows = ["JUG,Jug,7,2", ...mugs(6), "PAN,Pan,150,1", "OVEN,Steel oven,129,3"];

    const preview = await send(shop, "imports/preview", rows);
    expect(preview).toMatchObject({ newProducts: 1, changedProducts: 702, largePriceMoves: 2 });
    expect([preview.rows.length, preview.changes.length]).toEqual([100, 502]);
    expect(preview.changes[0]).toEqual({
      sku: "OVEN",
      line: 704,
      title: "Steel oven",
      isNew: false,
      fields: { title: { from: "Oven", to: "Steel oven" }, priceMinor: { from: 129_900, to: 12_900 } },
      stock: [],
      largePriceMove: true,
    });
    expect(preview.changes.slice(1, 4)).toMatchObject([
      { sku: "PAN" },
      { sku: "JUG", isNew: true, largePriceMove: false, stock: [{ from: null, to: 2 }] },
      { sku: "s0", stock: [{ warehouse: "main", from: 5, to: 6, inFile: 6 }] },
    ]);

    const file = join(folder, "prices.csv");
    writeFileSync(file, csv(rows));
    expect((await runCli(["import", file, "--preview", "--tenant", shop.id])).stdout).toContain(
      'OVEN: title "Oven" -> "Steel oven", price 1299.00 -> 129.00 (a large price move)',
    );
  },
);

test.concurrent(
  "it shows stock as it would come out: a repeat stays, and what is missing goes to zero",
  async () => {
    const shop = await emptyShop();
    await api("PUT", `/tenants/${shop.id}/import-profiles/erp`, { zeroMissingIn: ["main"] });
    await send(shop, "imports?wait=true&profile=erp", ["MUG,Mug,,9", "PAN,Pan,,4", "JUG,Jug,,2"]);
    await shop.setStock({ MUG: 7 });
    const rows = ["MUG,Mug,,9", "PAN,Pan,,5"];

    const { changes, rowOutcomes } = await send(shop, "imports/preview?profile=erp", rows);
    expect(changes).toMatchObject([
      { sku: "JUG", line: null, title: "Jug", stock: [{ from: 2, to: 0, inFile: null }] },
      { sku: "PAN", stock: [{ from: 4, to: 5 }] },
    ]);
    expect(rowOutcomes).toEqual([
      { sku: "MUG", onHand: 7 },
      { sku: "PAN", onHand: 5 },
    ]);
    await send(shop, "imports?wait=true&profile=erp", rows);
    for (const [sku, onHand] of Object.entries({ MUG: 7, PAN: 5, JUG: 0 }))
      expect(await shop.level(sku)).toMatchObject({ onHand });
  },
);
