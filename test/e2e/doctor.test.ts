import { isWrite } from "../chaos/checker/vendors";
import { runCli } from "../stack";
import { api } from "../support/api";
import { connected, troubles } from "../support/doctor";
import { ALL_SIX, emptyShop } from "../support/shop";

test.concurrent.each(ALL_SIX)(
  "%s: connecting starts the doctor, which only reads, and within the limits",
  async (marketplace) => {
    const { shop, channel, path, examine } = await connected(marketplace);
    const { state, report } = await api("GET", `${path}/doctor`);
    expect([state, report.marketplace, troubles(report)]).toEqual(["done", marketplace, []]);
    expect(report.calls.filter(({ verdict }) => verdict === "works").length).toBeGreaterThan(
      report.calls.length / 2,
    );

    const again = await examine();
    expect([again.exitCode, troubles(again)]).toEqual([0, []]);
    expect(again.checkedAt > report.checkedAt).toBe(true);
    const changing = (call) =>
      isWrite(channel, call) ||
      (call.method === "POST" && /\/(feeds?|reports|export|upload)\b/.test(call.path));
    // Amazon gives returns only in a report, which order-ingest asks for meanwhile.
    const calls = (await channel.calls()).filter(
      ({ requestBody }) => !requestBody?.reportType?.includes("RETURNS"),
    );
    expect(calls.filter(changing)).toEqual([]);
    expect(await channel.counters()).toMatchObject({ tooManyRequests: 0 });
    if (channel.paths.orders)
      await shop.has("SELECT count(*) FROM catalog.orders WHERE tenant_id = $1", [{ count: 1 }]);
  },
);

test.concurrent(
  "G6: a Wildberries base token's four price calls an hour are left to the real work",
  async () => {
    const { channel, examine } = await connected("wildberries", { behaviour: { tokenType: "base" } });
    const report = await examine();
    expect(report.exitCode).toBe(0);
    expect(report["not-tried"].map(({ call }) => call)).toContainEqual(
      expect.stringContaining("/list/goods"),
    );
    expect(await channel.calls({ path: "/list/goods" })).toEqual([]);
  },
);

test.concurrent(
  "G6: connecting keeps to the one call a second of Wildberries' test environment",
  async () => {
    const shop = await emptyShop();
    const channel = await shop.addChannel("wildberries", [{ sku: "MUG" }], {
      behaviour: { tokenType: "test" },
    });
    const flags = [
      "--tenant",
      shop.id,
      "--account",
      channel.name,
      "--marketplace",
      "wildberries",
      "--sandbox",
    ];
    const input = JSON.stringify(channel.credentials);
    expect(await runCli(["connect", ...flags, "--environment", "test"], { input })).toMatchObject({
      exitCode: 0,
    });
    await shop.examined();
    expect(
      troubles((await api("GET", `/tenants/${shop.id}/accounts/${channel.name}/doctor`)).report),
    ).toEqual([]);
    expect(await channel.counters()).toMatchObject({ tooManyRequests: 0 });
  },
);
