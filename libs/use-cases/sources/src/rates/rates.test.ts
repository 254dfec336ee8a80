import { BANKS } from "./banks";
import { cbrPeriod, ecbPeriod } from "./calendars";
import { planRate } from "./plan";
import { sharedReads } from "./shared-reads";

test.each([
  ["a weekday", ecbPeriod, "2026-07-01", "2026-07-01T14:00Z", "2026-07-03T00:00Z"],
  ["a weekend", ecbPeriod, "2026-02-06", "2026-02-06T15:00Z", "2026-02-10T00:00Z"],
  ["Easter", ecbPeriod, "2026-04-02", "2026-04-02T14:00Z", "2026-04-08T00:00Z"],
  ["an early Easter", ecbPeriod, "2027-03-25", "2027-03-25T15:00Z", "2027-03-31T00:00Z"],
  ["Christmas", ecbPeriod, "2025-12-24", "2025-12-24T15:00Z", "2025-12-30T00:00Z"],
  ["a Russian weekday", cbrPeriod, "2026-07-01", "2026-06-30T21:00Z", "2026-07-02T09:00Z"],
  ["a Russian weekend", cbrPeriod, "2026-07-04", "2026-07-03T21:00Z", "2026-07-07T09:00Z"],
  ["the Russian New Year", cbrPeriod, "2025-12-31", "2025-12-30T21:00Z", "2026-01-13T09:00Z"],
])("a rate outlasts %s", (_what, periodOf, day, from, until) => {
  expect(periodOf(Date.parse(day))).toEqual({ validFrom: new Date(from), validUntil: new Date(until) });
});

const valute = (code, nominal, value) =>
  `<Valute><CharCode>${code}</CharCode><Nominal>${nominal}</Nominal><Value>${value}</Value></Valute>`;
const FILE = `<ValCurs Date="01.07.2026">${valute("EUR", 1, "90,0000")}${valute("KZT", 100, "18,0000")}${valute("USD", 1, "0,0000")}</ValCurs>`;
const sheet = BANKS.cbr.read(Buffer.from(FILE));
const now = new Date("2026-07-01T10:00Z");
const plan = (pair) =>
  planRate({ fromCurrency: "EUR", toCurrency: "RUB", lastTaken: null, ...pair }, sheet, {
    source: "bank",
    sources: ["bank", "other"],
    now,
  });

test.each([
  ["EUR", "RUB", "90"],
  ["RUB", "EUR", "0.0111111111111"],
  ["KZT", "RUB", "0.18"],
  ["EUR", "KZT", "500"],
  ["RUB", "KZT", "5.55555555555"],
  ["RUB", "USD", undefined],
])("%s to %s is %s", (fromCurrency, toCurrency, rate) => {
  expect(plan({ fromCurrency, toCurrency }).row?.rate).toBe(rate);
});

test.each(["", FILE.slice(0, -12), "<html><body>Busy</body></html>", FILE.replace("01.07", "31.06")])(
  "reply %# is no file of rates",
  (text) => expect(() => BANKS.cbr.read(Buffer.from(text))).toThrow("not a whole file"),
);

test("a rate is wild beyond 10%, either way", () => {
  const doubted = ["80.9", "81", "100", "100.1"].map((lastTaken) => plan({ lastTaken }).row.doubt !== null);
  expect(doubted).toEqual([true, false, false, true]);
});

test("a rate follows the source's own, and another's only when that has ended or its source is gone", () => {
  const after = (latest) =>
    plan({ latest: { rate: "91", validFrom: new Date(0), validUntil: null, ...latest } });
  expect(after({ source: "bank" }).row.validFrom).toEqual(sheet.validFrom);
  expect([null, "other"].map((source) => after({ source }).is)).toEqual(["another's", "another's"]);
  for (const latest of [
    { source: null, validUntil: now },
    { source: "gone" },
    { source: "bank", validFrom: sheet.validFrom },
  ])
    expect(after(latest).row.validFrom).toEqual(now);
});

test("one read serves everyone for ten minutes, and a failure for one", async () => {
  const shared = sharedReads();
  let reads = 0;
  const ask = (minutes) =>
    shared("bank", minutes * 60_000, async () => (++reads === 2 ? Promise.reject(new Error("down")) : reads));
  expect(await Promise.all([ask(0), ask(0), ask(9)])).toEqual([1, 1, 1]);
  for (const minutes of [10, 10.5]) await expect(ask(minutes)).rejects.toThrow("down");
  expect(await ask(11)).toBe(3);
});
