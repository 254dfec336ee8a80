import { PERMISSION_MS, writeBatch } from "./batch";

/** Sends one row, by default when its permission is old enough to be renewed, and says whether the request could start. */
async function starts(renewedRows, times = {}) {
  jest.spyOn(performance, "now").mockReturnValue(PERMISSION_MS * 0.6);
  let started;
  const row = { target: "main/MUG", changedAt: new Date() };
  const lane = {
    key: { kind: "stock", tenantId: "acme", account: "shop", marketplace: "ozon" },
    context: { directDatabase: { rows: async () => renewedRows }, account: {}, fence: {} },
    link: { timeoutMs: 10_000, send: async (_request, permit) => (started = (await permit())()) },
    policy: { writer: { limits: [], write: (_writes, send) => send({ limits: [] }).then(() => new Map()) } },
    settle: async () => undefined,
  };
  await writeBatch(lane, {
    lease: { id: "lease" },
    rows: [row],
    writes: [row],
    claimedAt: 0,
    staleAt: 15_000,
    ...times,
  });
  return started;
}

afterEach(() => jest.restoreAllMocks());

test("a write whose lease is renewed may start", async () => {
  expect(await starts([{}])).toBe(true);
});

test("G11: a write that has seen the kill switch, or lost its lease, does not use what is left of its permission", async () => {
  expect(await starts([])).toBe(false);
});

test("G4: rows that were chosen before a long stall are not sent, however fresh their claim", async () => {
  expect(await starts([{}], { staleAt: 100, claimedAt: PERMISSION_MS * 0.6 })).toBe(false);
});
