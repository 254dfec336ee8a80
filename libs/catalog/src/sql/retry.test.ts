import { outwaitingLocks, retryingDeadlocks } from "./retry";

const failing = (...codes) =>
  jest.fn(async () => {
    if (codes.length > 0) throw Object.assign(new Error("refused"), { code: codes.shift() });
    return "done";
  });

test("background work outwaits a lock that fails a request", async () => {
  await expect(retryingDeadlocks(failing("40P01", "55P03"))).rejects.toMatchObject({ code: "55P03" });
  await expect(outwaitingLocks(failing("40P01", "55P03", "55P03"))).resolves.toBe("done");
});

test("it gives up on a lock that stays, and at once on any other fault", async () => {
  const [locked, refused] = [failing(...Array(9).fill("55P03")), failing("23514")];
  await expect(outwaitingLocks(locked)).rejects.toMatchObject({ code: "55P03" });
  await expect(outwaitingLocks(refused)).rejects.toMatchObject({ code: "23514" });
  expect([locked.mock.calls.length, refused.mock.calls.length]).toEqual([6, 1]);
});
