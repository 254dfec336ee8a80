import { Alarm } from "@shelfsync/runtime";

import { makeWay } from "./tickets";

test.each([
  [[{ target: "MUG", leaseId: "lease" }], true],
  [[], false],
])(
  "G7: a lane looks again only if a zero has overtaken a pending write: %j",
  async (overtaken, looksAgain) => {
    const lane = {
      key: { kind: "stock" },
      context: { database: { rows: async () => overtaken }, alarm: new Alarm() },
      policy: { writer: { tickets: { blocks: "target" } } },
      settle: jest.fn(),
    };
    await makeWay(lane);
    expect(lane.settle).toHaveBeenCalledTimes(overtaken.length);
    expect(lane.context.alarm.isRung).toBe(looksAgain);
  },
);
