import { backlogSamples, type Backlog } from "./backlog";

const MARKETPLACES = ["ozon", "bol"];
const WAITING: Backlog = {
  tenant: "acme",
  account: "shop",
  marketplace: "ozon",
  state: "waiting",
  sellOut: false,
  code: null,
  dirty: 1,
  failing: 0,
  oldestSeconds: 1,
};

function troubledSellers(count: number): Backlog[] {
  return Array.from({ length: count }, (_, index) =>
    MARKETPLACES.flatMap((marketplace) =>
      (["waiting", "resend", "rejected", "held", "blocked"] as const).map((state) => ({
        ...WAITING,
        ...{
          tenant: `seller-${index}`,
          marketplace,
          state,
          code: `code-${index}`,
          failing: 1,
          oldestSeconds: index + 1,
        },
      })),
    ),
  ).flat();
}

test("500 sellers make no more series than 20, and the worst is named", () => {
  const [few, many] = [20, 500].map((count) => backlogSamples("stock", MARKETPLACES, troubledSellers(count)));
  expect(Object.values(many).flat()).toHaveLength(Object.values(few).flat().length);
  expect(many.shelfsync_worst_oldest_dirty_seconds[0]).toMatchObject({
    value: 500,
    labels: { tenant: "seller-499" },
  });
  expect(many.shelfsync_dirty_targets.map(({ value }) => value)).toEqual([2500, 2500]);
});

test("with nothing owed, every marketplace reports zero and no seller is named", () => {
  const samples = backlogSamples("stock", MARKETPLACES, []);
  expect(samples.shelfsync_oldest_sell_out_seconds.map(({ value }) => value)).toEqual([0, 0]);
  expect(
    Object.values(samples)
      .flat()
      .filter(({ labels }) => labels.tenant),
  ).toEqual([]);
});

test("a zero that waits for a person does not count as a late sell-out", () => {
  const { shelfsync_oldest_sell_out_seconds } = backlogSamples(
    "stock",
    ["ozon"],
    [
      { ...WAITING, sellOut: true, oldestSeconds: 5 },
      { ...WAITING, oldestSeconds: 60 },
      { ...WAITING, sellOut: true, state: "held", oldestSeconds: 9000 },
      { ...WAITING, sellOut: true, state: "blocked", oldestSeconds: 9000 },
    ],
  );
  expect(shelfsync_oldest_sell_out_seconds).toEqual([
    { value: 5, labels: { kind: "stock", marketplace: "ozon" } },
  ]);
});

test("zeros that the breaker holds are counted separately from its rises and from other holds", () => {
  const held = { ...WAITING, state: "held", code: "mass-change" } as const;
  const { shelfsync_held_zeros } = backlogSamples("stock", MARKETPLACES, [
    { ...held, sellOut: true, dirty: 16 },
    { ...held, dirty: 3 },
    { ...held, sellOut: true, code: null },
  ]);
  expect(shelfsync_held_zeros.map(({ value }) => value)).toEqual([16, 0]);
});
