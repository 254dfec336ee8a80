import { marktplaats } from "@shelfsync/marktplaats";
import { type Connection, NotTried } from "@shelfsync/ports";

import { adDesk, feedServer } from "./support/marktplaats";

/** By call: the differences found, or the error's name. */
async function examine(connection: Connection): Promise<Record<string, unknown>> {
  const report: Record<string, unknown> = {};
  for (const probe of marktplaats.probes(connection))
    report[probe.call] = await probe.run(new Date()).catch((error: Error) => error.name);
  return report;
}

describe("probes", () => {
  test.each([
    ["api", 7],
    ["feed", 9],
  ])("all work by %s, with one read each", async (via, count) => {
    const lane = await adDesk({ via });
    if (via === "feed") {
      await marktplaats.offerFeed(lane.connection)!.announce((await feedServer()).url, lane.connection.call);
      await lane.control("POST", "accounts/shop/actions/import");
    }
    const before = (await lane.calls("/api/")).length;
    expect(Object.values(await examine(lane.connection))).toEqual(Array(count).fill([]));
    expect((await lane.calls("/api/")).slice(before)).toMatchObject(Array(count).fill({ method: "GET" }));
  });

  test("they name a status that we do not know, and do not blame a seller who needs no feed", async () => {
    const lane = await adDesk({ feedAccess: false });
    lane.distort('"ACTIVE"', '"LIVE"');
    expect(await examine(lane.connection)).toMatchObject({
      "GET /feed/config": "NotTried",
      "GET /campaigns": [expect.stringContaining("LIVE")],
      "GET /ad": [expect.stringContaining("LIVE")],
    });
  });

  test("they find a feed that was enabled behind an account's calls", async () => {
    const lane = await adDesk();
    await lane.fault("status", { path: "/feed/config", status: 200, body: { enabled: true } });
    expect((await examine(lane.connection))["GET /feed/config"]).toEqual([expect.stringContaining("undo")]);
  });

  test("none is tried without budget", async () => {
    const { connection } = await adDesk();
    const report = await examine({ ...connection, call: () => Promise.reject(new NotTried("No budget")) });
    expect(new Set(Object.values(report))).toEqual(new Set(["NotTried"]));
  });
});

// The connection takes every request to the simulator on loopback, which logs the host that was meant.
describe.each([
  ["production", "admarkt.marktplaats.nl", "test"],
  ["test", "admarkt.demo.qa-mp.so", "production"],
])("the %s environment", (environment, host, other) => {
  test(`has its consent, tokens and calls on ${host}`, async () => {
    const lane = await adDesk({ environment });
    const { consent } = marktplaats;
    const back = "https://shelfsync.example/v1/consent/callback";
    const fields = {
      clientId: "sandbox-application-clientId",
      clientSecret: "sandbox-application-clientSecret",
      environment,
    };
    const page = consent.page(fields, "state", back);
    expect(page.host).toBe(host);
    const query = new URLSearchParams({ ...page.query, account: "shop" });
    const answer = await fetch(`${lane.url}/${page.host}${page.path}?${query}`, { redirect: "manual" });
    const callback = Object.fromEntries(new URL(answer.headers.get("location")!).searchParams);
    const credentials = await consent.redeem({ ...lane.connection, credentials: fields }, callback, back);

    expect(await marktplaats.directory({ ...lane.connection, credentials }).identify(lane.now())).toEqual({
      sellerId: lane.account.sellerId,
    });
    expect(await lane.setStock("OVEN", 0)).toEqual({ status: "confirmed" });
    expect(new Set((await lane.calls()).map((call) => call.host))).toEqual(new Set([host]));
  });

  test("does not share its sellers with the other", async () => {
    const lane = await adDesk({ environment });
    const directoryIn = (name: string) =>
      marktplaats.directory({
        ...lane.connection,
        credentials: { ...lane.account.credentials, environment: name },
      });
    await expect(directoryIn(other).identify(lane.now())).rejects.toMatchObject({ code: "invalid_client" });
    expect(() => directoryIn("demo")).toThrow(/environment/);
  });
});
