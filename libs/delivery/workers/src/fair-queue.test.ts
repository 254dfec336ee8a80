import { openFairQueue } from "./fair-queue";

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Eight accounts ask at once, of a database that answers only when told to. */
async function crowd() {
  const asked = new Map();
  const addMember = openFairQueue({
    rows: (text) => new Promise((resolve, reject) => asked.set(text, { resolve, reject })),
  });
  const members = [..."abcdefgh"].map((name) => {
    const member = addMember();
    member.database.rows(name).catch(() => undefined);
    return member;
  });
  const startedAfter = async (ms) => {
    await jest.advanceTimersByTimeAsync(ms);
    return [...asked.keys()].join("");
  };
  expect(await startedAfter(0)).toBe("abcd");
  return { asked, members, startedAfter };
}

test("a statement that ends, well or badly, leaves its slot to the next", async () => {
  const { asked, startedAfter } = await crowd();
  asked.get("b").resolve([]);
  asked.get("c").reject(new Error("lost"));
  expect(await startedAfter(0)).toBe("abcdef");
});

test("G7: an account with a sell-out bypasses the queue, with what it has asked and what it asks next", async () => {
  const { members, startedAfter } = await crowd();
  members[7].prioritize();
  await startedAfter(0);
  void members[7].database.rows("z");
  expect(await startedAfter(0)).toBe("abcdhz");
});

test("G8: statements that hang give up their slots", async () => {
  const { startedAfter } = await crowd();
  expect(await startedAfter(20)).toBe("abcdefgh");
});
