import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { openDatabase, readTenantCurrency } from "@shelfsync/catalog";

import { runCli, stackEnvironment, waitFor } from "../stack";
import { api, request } from "../support/api";

const HEADER = "sku,title,price,on_hand\n";
const folder = mkdtempSync(join(tmpdir(), "shelfsync-import-"));
const database = openDatabase("test:import", stackEnvironment());

afterAll(async () => {
  await database.close();
  rmSync(folder, { recursive: true });
});

class Seller {
  id = `import-${randomUUID()}`;
  path = `/tenants/${this.id}`;
  file = join(folder, `${this.id}.csv`);

  static async create() {
    const seller = new Seller();
    await api("POST", "/tenants", { id: seller.id, name: seller.id, currency: "EUR" });
    return seller;
  }

  sql(text) {
    return database.rows(text, [this.id]);
  }

  send(content, query = {}) {
    return request(
      "POST",
      `${this.path}/imports?${new URLSearchParams({ wait: "true", ...query })}`,
      Buffer.from(content),
    );
  }

  async imported(content, query = {}) {
    const reply = await this.send(content, query);
    expect(reply.body).toMatchObject({ status: "done" });
    return reply.body;
  }

  async refused(content, cause, query = {}) {
    const { body } = await this.send(content, query);
    expect(body).toMatchObject({ status: 422, code: "file-refused", detail: expect.stringContaining(cause) });
    return body;
  }

  cli(...args) {
    return runCli([...args, "--tenant", this.id]);
  }

  async stored() {
    const rows = await this.sql(
      `SELECT sku, title, list_price_minor, warehouse, on_hand FROM catalog.products LEFT JOIN catalog.stock_levels USING (tenant_id, sku)
       WHERE tenant_id = $1 ORDER BY sku COLLATE "C", warehouse`,
    );
    return rows.map(Object.values);
  }

  async inbox() {
    return (await api("GET", `/inbox?tenant=${this.id}`)).items.map(({ cause }) => cause).sort();
  }
}

const exitsRefusing = (text) => ({ exitCode: 2, stdout: "", stderr: expect.stringContaining(text) });
const manyRows = (length) => HEADER + Array.from({ length }, (_, n) => `s${n},Mug,1.50,${n}\n`).join("");
const stockOf = (skus, onHand = 5) => `sku,on_hand\n${[...skus].map((sku) => `${sku},${onHand}\n`).join("")}`;

test.concurrent(
  "the CLI previews with or without a stack, and only a good file creates the tenant",
  async () => {
    const seller = new Seller();
    writeFileSync(seller.file, Buffer.from("sku;title;price\na;\xd7\xe0\xe9;1 299,5", "latin1"));
    const flags = ["import", seller.file, "--encoding=windows-1251"];
    const [unnamed, preview, alone] = await Promise.all([
      seller.cli("import", seller.file, "--currency=EUR"),
      seller.cli(...flags, "--currency=EUR", "--preview", "--json"),
      runCli([...flags, "--tenant", seller.id, "--preview", "--json"], {
        env: { SHELFSYNC_HOME: folder, SHELFSYNC_API_URL: "" },
      }),
    ]);
    const rows = [{ line: 2, sku: "a", title: "Чай", priceMinor: 129_950, warehouse: "main" }];
    expect(unnamed).toMatchObject(exitsRefusing("--encoding"));
    expect(JSON.parse(preview.stdout)).toMatchObject({ newTenant: true, newProducts: 1, rows });
    expect(JSON.parse(alone.stdout)).toMatchObject({
      rows,
      notices: [expect.stringContaining("not checked")],
    });
    expect(await readTenantCurrency(database, seller.id)).toBeUndefined();

    expect((await seller.cli(...flags, "--currency=EUR")).stdout).toContain(
      `Created tenant ${seller.id}, with prices in EUR.`,
    );
    expect(await seller.stored()).toEqual([["a", "Чай", 129_950, null, null]]);
    expect(await seller.cli(...flags, "--currency=RUB")).toMatchObject(exitsRefusing("prices in EUR"));
  },
);

test.concurrent(
  "a preview counts what would change, and an import changes only the cells that are filled",
  async () => {
    const seller = await Seller.create();
    await seller.imported(
      "\ufeffSKU;Title;Price;On hand\r\n007;Oven;1 299,00;4\r\nab;Mug;2,5;9\r\nAB;;;\r\n",
    );
    const before = await seller.stored();
    const second =
      "sku,title,price,on_hand,warehouse,colour\n007,,,2,north,red\nab,,0,,,\nAB,,,,,\nnew,,,,,\n";
    expect(await api("POST", `${seller.path}/imports/preview`, Buffer.from(second))).toMatchObject({
      newProducts: 1,
      changedProducts: 2,
      unchangedProducts: 1,
      newWarehouses: ["north"],
      notices: [expect.stringContaining('Ignored columns: "colour"')],
    });
    expect(await seller.stored()).toEqual(before);

    await seller.imported(second);
    expect(await seller.stored()).toEqual([
      ["007", "Oven", 129_900, "main", 4],
      ["007", "Oven", 129_900, "north", 2],
      ["AB", "", null, null, null],
      ["ab", "Mug", 0, "main", 9],
      ["new", "", null, null, null],
    ]);
  },
);

test.concurrent(
  "a big file commits in chunks under one id, repeating it writes no row, and its export has every page",
  async () => {
    const seller = await Seller.create();
    const versions = () =>
      seller.sql(
        `SELECT xmin::text FROM catalog.products WHERE tenant_id = $1 UNION SELECT xmin::text FROM catalog.stock_levels WHERE tenant_id = $1 ORDER BY 1`,
      );
    writeFileSync(seller.file, manyRows(1100));
    const { stdout, stderr } = await seller.cli("import", seller.file, "--json");
    expect(stderr).toContain("Saved 1100 of 1100 products\n");
    const written = await versions();
    expect(written).toHaveLength(6);

    const { text } = await request("GET", `${seller.path}/exports/products.csv`);
    expect(await seller.imported(text)).toMatchObject({ products: 1100, unchangedProducts: 1100 });
    expect(await versions()).toEqual(written);
    expect(
      await seller.sql(
        "SELECT actor, count(*) FROM catalog.history WHERE tenant_id = $1 AND sku IS NOT NULL GROUP BY 1",
      ),
    ).toEqual([{ actor: JSON.parse(stdout).importId, count: 2200 }]);
  },
);

test.concurrent(
  "a fault on the last line stops the whole file, whether the file or the catalog shows it",
  async () => {
    const seller = await Seller.create();
    await seller.imported(`${HEADER}set,Set,,\npart,Part,"1,299",1`, { decimalMark: "point" });
    await seller.sql("INSERT INTO catalog.bundle_parts VALUES ($1, 'set', 'part', 2)");
    const { errors } = await seller.refused(`${manyRows(1100)}oven,Oven,"1,299",1`, "line 1102");
    expect(errors).toEqual([
      { at: "line 1102", detail: expect.stringContaining('price "1,299" is ambiguous') },
    ]);
    await seller.refused(`${manyRows(1100)}set,,,5`, 'line 1102: sku "set" is a bundle');
    await seller.refused(manyRows(1), "only in case", { warehouse: "Main" });
    expect(await seller.stored()).toHaveLength(2);
    const { items } = await api("GET", `${seller.path}/imports`);
    expect(items.map(({ status }) => status)).toEqual(["refused", "refused", "refused", "done"]);
    expect(items[2].errors).toEqual(errors);
  },
);

test.concurrent(
  "an ERP's figures need their time, and an older export cannot put sold goods back",
  async () => {
    const seller = await Seller.create();
    await seller.sql("UPDATE catalog.warehouses SET count_kept_by = 'erp-net' WHERE tenant_id = $1");
    await seller.imported(stockOf("a", 0), { countedAt: "2024-03-01T08:00:00Z" });
    await seller.imported(stockOf("a", 0), { countedAt: "2024-03-01T12:00:00+03:00" });
    await seller.refused(stockOf("a"), "`countedAt`");
    await seller.refused(stockOf("a"), "is not newer", { countedAt: "2024-03-01T08:59:00Z" });
    await seller.refused(stockOf("a"), "is not newer", { countedAt: "2024-03-01T09:00:00Z" });
    await seller.refused(stockOf("a"), "in the future", { countedAt: "2999-01-01T00:00:00Z" });
    await seller.imported(stockOf("a", 0), { countedAt: "2024-03-01T09:00:00Z" });
    expect(await seller.stored()).toEqual([["a", "", null, "main", 0]]);
  },
);

test.concurrent(
  "a profile zeroes what is missing in its own warehouse, renews every count, and takes no cut-off file",
  async () => {
    const seller = await Seller.create();
    await seller.imported(
      `sku,on_hand,warehouse\nj,7,north\nk,0,main\n${[..."abcdefghij"].map((sku) => `${sku},5,\n`).join("")}`,
      {
        countedAt: "2024-03-01T08:00:00Z",
      },
    );
    await seller.sql("UPDATE catalog.warehouses SET count_kept_by = 'erp-gross' WHERE tenant_id = $1");
    await api("PUT", `${seller.path}/import-profiles/erp`, { zeroMissingIn: ["main"], countAgeSeconds: 600 });
    const profile = "erp";

    const first = await seller.imported(`${stockOf("abcdefgh")}i,\n`, { profile });
    expect(first).toMatchObject({ unchangedProducts: 9, zeroedFigures: 1 });
    expect(Date.parse(first.startedAt) - Date.parse(first.countedAt)).toBeGreaterThanOrEqual(600_000);
    const levels = () =>
      seller.sql(
        `SELECT warehouse, on_hand, counted_at > '2024-03-02' AS renewed, string_agg(sku, '' ORDER BY sku) AS skus
       FROM catalog.stock_levels WHERE tenant_id = $1 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`,
      );
    const expected = [
      ["main", 0, true, "jk"],
      ["main", 5, false, "i"],
      ["main", 5, true, "abcdefgh"],
      ["north", 7, false, "j"],
    ];
    expect((await levels()).map(Object.values)).toEqual(expected);

    await seller.refused(stockOf(""), "no rows", { profile });
    await seller.refused("sku,title\na,Mug\n", "no stock figures", { profile });
    await seller.refused(stockOf("abcdefgh").trimEnd(), "line break", { profile });
    await seller.refused(stockOf("abc"), "lacks 6 of the 9 SKUs", { profile });
    expect((await levels()).map(Object.values)).toEqual(expected);
    expect(await seller.inbox()).toEqual(["import-refused"]);

    expect(await seller.imported(stockOf("abc"), { profile, maxMissingPercent: "100" })).toMatchObject({
      zeroedFigures: 6,
    });
    expect(await seller.inbox()).toEqual([]);
  },
);

test.concurrent("a profile takes no file that stops in mid-price, until it is saved again", async () => {
  const seller = await Seller.create();
  const save = () => api("PUT", `${seller.path}/import-profiles/erp`, {});
  await save();
  await seller.imported("sku,price\noven,1299\n", { profile: "erp" });
  await seller.refused("sku,price\noven,129", "line break", { profile: "erp" });
  await save();
  await seller.imported("sku,price\noven,1199", { profile: "erp" });
  expect(await seller.stored()).toEqual([["oven", "", 119_900, null, null]]);
});

test.concurrent("a correction is written after the file before it, however long that is", async () => {
  const seller = await Seller.create();
  const { body: first } = await seller.send(`${manyRows(2000)}oven,Oven,129,\n`, { wait: "false" });
  await seller.imported("sku,price\noven,1299\n");
  expect((await api("GET", `${seller.path}/imports/${first.id}`)).status).toBe("done");
  expect((await seller.stored())[0]).toEqual(["oven", "Oven", 129_900, null, null]);
});

test.concurrent("a stale file that cron sends again is overdue, until a fresh one comes", async () => {
  const seller = await Seller.create();
  const saved = await seller.cli(
    "import-profile",
    "save",
    "erp",
    "--expected-every-minutes=30",
    "--column=on_hand=Free",
  );
  expect(saved).toMatchObject({ exitCode: 0 });
  expect(await seller.inbox()).toEqual([]);
  writeFileSync(seller.file, "sku,free\na,3\n");
  const anHourAgo = new Date(Date.now() - 3_600_000);
  utimesSync(seller.file, anHourAgo, anHourAgo);
  expect(await seller.cli("import", seller.file, "--profile=erp", "--counted-at=file")).toMatchObject({
    exitCode: 0,
  });
  expect(await seller.inbox()).toEqual(["import-overdue"]);
  await seller.imported("sku,free\na,3\n", { profile: "erp" });
  expect(await seller.inbox()).toEqual([]);
});

test.concurrent(
  "an import that has gone silent says so, and writes no more if its process wakes",
  async () => {
    const seller = await Seller.create();
    const status = async (id) => (await api("GET", `${seller.path}/imports/${id}`)).status;
    const [{ id: lost }] = await seller.sql(
      "INSERT INTO api.imports (tenant_id, status, alive_at) VALUES ($1, 'running', now() - interval '2 minutes') RETURNING id",
    );
    await waitFor(async () => expect(await status(lost)).toBe("failed"));
    expect(await seller.inbox()).toEqual(["import-failed"]);

    // A tenant's chunks share a lock, so this one is given up while it waits for it.
    await database.transaction(async (sql) => {
      await sql.rows("SELECT pg_advisory_xact_lock(hashtextextended('import:' || $1, 0))", [seller.id]);
      await sql.rows("SET LOCAL idle_in_transaction_session_timeout = 0");
      const { body } = await seller.send(stockOf("a"), { wait: "false" });
      expect(await status(body.id)).toBe("running");
      await seller.sql("UPDATE api.imports SET status = 'failed' WHERE tenant_id = $1");
    });
    await seller.imported(stockOf("b"));
    expect((await seller.stored()).map(([sku]) => sku)).toEqual(["b"]);
    expect(await seller.inbox()).toEqual([]);
  },
);

test.concurrent(
  "a workbook export brings every field to another seller, and the other exports are safe to open",
  async () => {
    const [seller, other] = await Promise.all([Seller.create(), Seller.create()]);
    await seller.imported(
      "sku,title,price,cost,on_hand,warehouse,barcode,brand,description,weight_grams,length_mm,width_mm,height_mm\n" +
        '007,=1+1,12.99,8,4,,0012345678905,Acme,"Two\nlines",1,2,3,4\n007,,,,2,north,,,,,,,\nbare,,,,,,,,,,,,\n',
    );
    const file = join(folder, `${seller.id}.xlsx`);
    expect(await seller.cli("export", "products", file)).toMatchObject({ exitCode: 0 });
    await other.imported(readFileSync(file));
    expect(await other.stored()).toEqual(await seller.stored());
    expect((await api("GET", `${other.path}/products?sku=007`)).items).toMatchObject([
      {
        title: "=1+1",
        costMinor: 800,
        barcode: "0012345678905",
        brand: "Acme",
        description: "Two\nlines",
        weightGrams: 1,
        lengthMm: 2,
        widthMm: 3,
        heightMm: 4,
      },
    ]);

    await seller.sql(
      "INSERT INTO catalog.accounts (tenant_id, id, marketplace, seller_id, sandbox) VALUES ($1, 'shop', 'bol', $1, true)",
    );
    await seller.sql(
      `WITH listing AS (INSERT INTO catalog.listings (tenant_id, account, offer_id, sku, price_minor) VALUES ($1, 'shop', '@1', '007', 1350)),
       placed AS (INSERT INTO catalog.orders (tenant_id, account, order_id, location, status, vendor_status, has_open_units, placed_at)
         VALUES ($1, 'shop', '01-2', '', 'delivered', '', false, '2024-03-01T09:00Z'))
     INSERT INTO catalog.order_lines VALUES ($1, 'shop', '01-2', '1', '@1', '007', 2, 0, 2, 2, 0, 1350, 'EUR')`,
    );
    const linesOf = async (name) =>
      (await api("GET", `${seller.path}/exports/${name}`)).trim().split("\r\n").slice(1);
    expect(await linesOf("listings.csv")).toEqual([
      "shop,bol,'@1,'007,'=1+1,false,dry-run,dry-run,dry-run,13.50,,,EUR",
    ]);
    expect(await linesOf("order-lines.csv")).toEqual([
      "shop,'01-2,1,2024-03-01T09:00:00.000Z,delivered,'@1,'007,2,0,2,13.50,EUR",
    ]);
    expect(await linesOf("order-lines.csv?since=2024-03-02T00:00:00Z")).toEqual([]);
  },
);

test.concurrent("a file over the size limit is refused", async () => {
  const seller = new Seller();
  writeFileSync(seller.file, HEADER);
  truncateSync(seller.file, 50_000_001);
  expect(await seller.cli("import", seller.file)).toMatchObject(exitsRefusing("larger than 50 MB"));
});

test.concurrent(
  "a barcode finds its product, makes none, and zeroes none that it may stand for",
  async () => {
    const seller = await Seller.create();
    await seller.imported(
      "sku,barcode,on_hand\nmug,0012345678905,5\ntwin1,4601234567893,5\ntwin2,4601234567893,5\nplain,,5\ngone,2000000000015,5\n",
    );
    await api("PUT", `${seller.path}/import-profiles/full`, { zeroMissingIn: ["main"] });
    const { notices, ...record } = await seller.imported(
      "Баркод;Количество\n012345678905;7\n4601234567893;1\n8712345678906;2\n",
      { profile: "full" },
    );
    expect(record).toMatchObject({ products: 1, newProducts: 0, figures: 1, zeroedFigures: 1 });
    expect(notices).toEqual(
      expect.arrayContaining([
        'Skipped barcodes that several products share: "4601234567893" on line 3.',
        'Skipped barcodes that no product has: "8712345678906" on line 4.',
      ]),
    );
    const stock = (await seller.stored()).map((row) => [row[0], row.at(-1)]);
    expect(Object.fromEntries(stock)).toEqual({ gone: 0, mug: 7, plain: 5, twin1: 5, twin2: 5 });
    await seller.refused("ean,qty\n8712345678906,1\n", "belongs to exactly one product");
    await seller.refused("sku,ean,qty\nmug,,1\n,0012345678905,2\n", 'both the product "mug"');
  },
);

test.concurrent(
  "a size is the product that has its barcode, and keeps its SKU when it comes alone",
  async () => {
    const seller = await Seller.create();
    await seller.imported("sku,barcode\nsock-small,4601234567893\n");
    const header = "Артикул продавца;Размер;Баркод;Остаток\n";
    await seller.imported(`${header}sock;S;4601234567893;1\nsock;M;8712345678906;2\n`);
    writeFileSync(seller.file, `${header}sock;M;;3\n`);
    const { stdout } = await seller.cli("import", seller.file, "--preview", "--json");
    expect(JSON.parse(stdout)).toMatchObject({ newProducts: 0, rows: [{ sku: "sock/M", onHand: 3 }] });
    expect((await seller.stored()).map((row) => [row[0], row.at(-1)])).toEqual([
      ["sock-small", 1],
      ["sock/M", 2],
    ]);
  },
);
