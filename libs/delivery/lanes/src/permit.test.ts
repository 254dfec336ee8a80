import { leasedSend, PERMIT_MS } from "./permit";

/** Sends one row, by default when its permit is old enough to be renewed, and says whether the request could start. */
async function starts(renewedRows, times = {}) {
  let started;
  const row = { target: "main/MUG" };
  const lane = {
    key: { kind: "stock", tenantId: "acme", account: "shop", marketplace: "ozon" },
    context: {
      database: { rows: async () => renewedRows },
      clock: { nowMs: () => PERMIT_MS * 0.6 },
      account: {},
      fence: {},
    },
    link: { timeoutMs: 10_000, send: async (_request, permit) => (started = (await permit())()) },
    policy: { writer: { limits: [] } },
  };
  const batch = { leaseId: "lease", rows: [row], claimedAt: 0, staleAt: 15_000, ...times };
  await leasedSend(lane, batch)({ limits: [] });
  return started;
}

test("a write whose lease is renewed may start", async () => {
  expect(await starts([{}])).toBe(true);
});

test("G11: a write that has seen the kill switch, or lost its lease, does not use what is left of its permit", async () => {
  expect(await starts([])).toBe(false);
});

test("G4: rows that were chosen before a long stall are not sent, however fresh their claim", async () => {
  expect(await starts([{}], { staleAt: 100, claimedAt: PERMIT_MS * 0.6 })).toBe(false);
});
