import { overtakePendingWrites } from "./tickets";

test.each([
  [[{ target: "MUG", leaseId: "lease" }], true],
  [[], false],
])(
  "G7: a lane steps again only if a zero has overtaken a pending write: %j",
  async (overtaken, stepsAgain) => {
    const lane = {
      key: { kind: "stock" },
      context: { database: { rows: async () => overtaken }, wake: jest.fn() },
      policy: { writer: { tickets: { blocks: "target" } } },
      settle: jest.fn(),
    };
    await overtakePendingWrites(lane);
    expect(lane.settle).toHaveBeenCalledTimes(overtaken.length);
    expect(lane.context.wake.mock.calls).toEqual(stepsAgain ? [["stock"]] : []);
  },
);
