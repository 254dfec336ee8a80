import { coalesce } from "./coalesce";

test("calls of one turn share a run and its outcome, and a later call gets another", async () => {
  const runs = [];
  const handle = coalesce(async (items) => {
    runs.push(items);
    if (items.includes("bad")) throw new Error("refused");
  });
  const outcomes = await Promise.allSettled([handle("a"), handle("bad")]);
  await handle("b");
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  expect(runs).toEqual([["a", "bad"], ["b"]]);
});
