import { takeTurns } from "./fair-queue";

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Eight accounts ask at once, of a database that answers only when told to. */
async function crowd() {
  const asked = new Map();
  const newPlace = takeTurns({
    rows: (text) => new Promise((resolve, reject) => asked.set(text, { resolve, reject })),
  });
  const places = [..."abcdefgh"].map((name) => {
    const place = newPlace();
    place.database.rows(name).catch(() => undefined);
    return place;
  });
  const startedAfter = async (ms) => {
    await jest.advanceTimersByTimeAsync(ms);
    return [...asked.keys()].join("");
  };
  expect(await startedAfter(0)).toBe("abcd");
  return { asked, places, startedAfter };
}

test("a turn that ends, well or badly, goes to the next in line", async () => {
  const { asked, startedAfter } = await crowd();
  asked.get("b").resolve([]);
  asked.get("c").reject(new Error("lost"));
  expect(await startedAfter(0)).toBe("abcdef");
});

test("G7: an account with a sell-out passes the line, with what it has asked and what it asks next", async () => {
  const { places, startedAfter } = await crowd();
  places[7].hurry();
  await startedAfter(0);
  void places[7].database.rows("z");
  expect(await startedAfter(0)).toBe("abcdhz");
});

test("G8: statements that hang give up their turns", async () => {
  const { startedAfter } = await crowd();
  expect(await startedAfter(20)).toBe("abcdefgh");
});
