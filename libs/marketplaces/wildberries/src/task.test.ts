import { Unreadable } from "@shelfsync/ports";

import { taskSchema, toSnapshot, unclearTask, withFate } from "./task";
import { ruleFor, SUPPLIER_STATUSES, TASK_STATES } from "./task-states";

const now = new Date("2026-06-01T00:00:00Z");
const ids = { id: 1, chrtId: 2, warehouseId: 3 };

test.each([
  ["confirm", "waiting", "open"],
  ["complete", "waiting", "open"],
  ["confirm", "sorted", "left"],
  ["complete", "sold", "delivered"],
  ["new", "declined_by_client", "freed"],
  ["new", "canceled_by_client", "freed"],
  ["confirm", "canceled_by_client", "by-scan"],
  ["cancel", "canceled", "by-scan"],
  ["complete", "canceled", "by-scan"],
  ["complete", "defect", "gone"],
  ["cancel_carrier", "canceled_by_carrier", "gone"],
  ["cancel", "unheard_of", undefined],
  ["unheard_of", "canceled", undefined],
  ["new", "constructor", undefined],
])("%s and %s is %s", (supplierStatus, wbStatus, rule) => {
  expect(ruleFor({ supplierStatus, wbStatus })).toBe(rule);
});

test("every pair has a rule, and only a task that was never packed is freed unasked", () => {
  for (const rules of TASK_STATES.values()) {
    expect(rules).toHaveLength(SUPPLIER_STATUSES.length);
    expect(SUPPLIER_STATUSES.filter((status, index) => rules[index] === "freed" && status !== "new")).toEqual(
      [],
    );
  }
});

test.each(["open", "freed"] as const)("a unit that was seen leaving is not %s afterwards", (fate) => {
  const status = { supplierStatus: "confirm", wbStatus: "waiting" };
  const left = withFate(toSnapshot(taskSchema.parse(ids), now), status, "left");
  expect(withFate(left, status, fate).lines).toMatchObject([{ openQuantity: 0, shippedQuantity: 1 }]);
});

test("a task with an odd date and currency is still reserved", () => {
  const odd = taskSchema.parse({ ...ids, createdAt: "soon", convertedCurrencyCode: 1 });
  expect(toSnapshot(odd, now)).toMatchObject({ placedAt: now, lines: [{ offerId: "2", openQuantity: 1 }] });
});

test.each([
  [
    { id: 1, chrtId: 2 },
    { id: "1", offerIds: ["2"] },
  ],
  [
    { id: 1, chrtId: null },
    { id: "1", offerIds: "any" },
  ],
  [null, { offerIds: "any" }],
])("the unreadable task %j holds back %j", (raw, expected) => {
  expect(unclearTask(new Unreadable(raw, "odd"))).toMatchObject(expected);
});
