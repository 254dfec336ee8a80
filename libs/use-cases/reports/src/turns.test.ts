import { setImmediate } from "node:timers/promises";

import { inTurn } from "./turns";

const database = { transaction: (work) => work({ rows: () => Promise.resolve([]) }) };
const context = { database, signal: new AbortController().signal };

test("G8: two reports run at once, never of one seller, and sellers take turns", async () => {
  const [started, finishers] = [[], []];
  const ask = (name) =>
    inTurn(context, name[0], () => new Promise((finish) => (started.push(name), finishers.push(finish))));
  const all = Promise.all(["a1", "a2", "a3", "b1", "c1"].map(ask));
  await setImmediate();
  expect(started).toEqual(["a1", "b1"]);
  while (finishers.length > 0) await setImmediate(finishers.shift()());
  await all;
  expect(started).toEqual(["a1", "b1", "c1", "a2", "a3"]);
});

test("a report whose caller has gone does not start, and one that times out says what to do", async () => {
  const read = jest.fn(() => Promise.reject(Object.assign(new Error("canceled"), { code: "57014" })));
  await expect(inTurn({ database, signal: AbortSignal.abort() }, "a", read)).rejects.toThrow("aborted");
  expect(read).not.toHaveBeenCalled();
  await expect(inTurn(context, "a", read)).rejects.toMatchObject({ code: "report-too-slow" });
});
