import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";

/** A thread can only start from the built file. */
async function read(text) {
  const thread = new Worker(join(__dirname, "../../dist/file/yaml-thread.js"), {
    workerData: { read: text },
  });
  return JSON.parse((await once(thread, "message"))[0]);
}

test("thousands of keys and aliases are read", async () => {
  const rest = Array.from({ length: 2000 }, (_, n) => `o${n}: {<<: *own}`);
  expect((await read(["first: &own {stockCap: 1}", ...rest].join("\n"))).data.o1999).toEqual({ stockCap: 1 });
});

test("G11: a small file whose aliases make it huge does not reach the main thread", async () => {
  const text = `a: &a [${"1,".repeat(1000)}]\nb: [${"*a,".repeat(1000)}]`;
  await expect(read(text)).rejects.toMatchObject({ message: "Too many values" });
});

test("G9: an amount with a point is refused behind an alias too", async () => {
  expect((await read("markupPercent: &n 12.00\npriceMinor: *n")).faults).toEqual([
    { line: 2, text: expect.stringContaining("whole minor units") },
  ]);
});
