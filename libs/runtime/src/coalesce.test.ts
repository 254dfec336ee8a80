import { coalesce } from "./coalesce";

test("calls of one turn share a run but not a failure, and later calls get another", async () => {
  const runs = [];
  const handle = coalesce(async (items) => {
    runs.push(items);
    if (items.includes("bad")) throw new Error("refused");
  });
  const outcomes = await Promise.allSettled([handle("a"), handle("bad")]);
  await Promise.all([handle("b"), handle("c")]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
  expect(runs).toEqual([["a", "bad"], ["a"], ["bad"], ["b", "c"]]);
});
