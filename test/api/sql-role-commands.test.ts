import { Client } from "pg";

import { runCli } from "../stack";
import { api } from "../support/api";
import { emptyShop } from "../support/shop";

test("`sql-role add` prints an address for one seller, which ends when the seller is off-boarded", async () => {
  const [shop] = [await emptyShop(), await emptyShop()];
  const added = await runCli(["sql-role", "add", shop.id, "--tenant", shop.id, "--read-only"]);
  expect(added).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^postgres:\S+\n$/) });
  const client = new Client(added.stdout.trim()).on("error", () => undefined);
  await client.connect();
  try {
    expect((await client.query("SELECT id FROM catalog.tenants")).rows).toEqual([{ id: shop.id }]);
    const listed = await runCli(["sql-role", "list", "--tenant", shop.id, "--json"]);
    expect(JSON.parse(listed.stdout)).toMatchObject([{ name: shop.id, tenant: shop.id, readOnly: true }]);

    await api("GET", `/tenants/${shop.id}/export`);
    await api("POST", `/tenants/${shop.id}/offboarding`, { confirm: shop.id, stock: "leave" });
    await expect(client.query("SELECT")).rejects.toThrow();
    expect(await shop.sql("SELECT FROM pg_roles WHERE rolname = 'seller_' || $1")).toEqual([]);
    expect(await runCli(["sql-role", "remove", shop.id])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("There is no SQL role"),
    });
  } finally {
    await client.end();
  }
});
