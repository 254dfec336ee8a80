import { fileUrlOf } from "./links";
import { judge, judgeAfterSaving, RETURN_WAIT_MS } from "./versions";
import { doubtAbout, endingOf, endsAlike, refuseIfNoFile, withoutLastRow } from "./wholeness";

const SHEETS = "https://docs.google.com/spreadsheets";

test.each([
  ["/d/KEY/edit?usp=sharing", "/d/KEY/export?format=csv"],
  ["/u/1/d/KEY/edit?gid=1#gid=7", "/d/KEY/export?format=csv&gid=7"],
  ["/d/e/2PACX-1/pubhtml?gid=7&single=true", "/d/e/2PACX-1/pub?single=true&output=csv&gid=7"],
  ["/d/e/2PACX-1/pubhtml", "/d/e/2PACX-1/pub?output=csv"],
  ["/d/e/2PACX-1/pub?output=xlsx", "/d/e/2PACX-1/pub?output=xlsx"],
  ["/d/KEY/export?format=xlsx", "/d/KEY/export?format=xlsx"],
])("the sheet at %s is read from %s", (link, file) => {
  expect(fileUrlOf(SHEETS + link).href).toBe(SHEETS + file);
});

test.each(["", "\ufeff \n", "<!DOCTYPE html><p>Sign in", "\n<html>", "Bad token 0123456789abcdef"])(
  "%j is no file",
  (text) => {
    expect(() =>
      refuseIfNoFile(Buffer.from(text), new URL("https://shop.example/?t=0123456789abcdef")),
    ).toThrow(/is empty|in place of the file/);
  },
);

test("a token from the path marks a message, and columns from the query do not", () => {
  const url = new URL("https://shop.example/0123456789abcdef/stock?columns=sku,on_hand,price");
  expect(() => refuseIfNoFile(Buffer.from("Bad token 0123456789abcdef"), url)).toThrow(
    "in place of the file",
  );
  expect(() => refuseIfNoFile(Buffer.from("sku,on_hand,price\nMUG,5,15\n"), url)).not.toThrow();
});

describe.each([
  ["utf8", "\n"],
  ["utf8", "\r"],
  ["utf16le", "\r\n"],
])("a CSV in %s with %j", (encoding, lineBreak) => {
  const bytes = (text) => Buffer.from(text.replaceAll("\n", lineBreak), encoding);
  const ends = (text) => endingOf(bytes(text));
  const WHOLE = "sku,price\nMUG,15\nOVEN,1299";

  test("is doubted wherever it is cut, and never passes for the whole", () => {
    for (let length = 1; length < WHOLE.length; length++) {
      const cut = WHOLE.slice(0, length);
      expect(endsAlike(ends(cut), ends(WHOLE))).toBe(false);
      expect(doubtAbout(ends(cut), ends(WHOLE))).toBe(cut.endsWith("\n") ? "missing-rows" : "last-row");
    }
    expect(() => doubtAbout(ends(WHOLE), ends(`${WHOLE}\n`))).toThrow("line break");
    expect(withoutLastRow(bytes(WHOLE))).toEqual(bytes("sku,price\nMUG,15"));
  });

  test.each(["sku,price\nOVEN,1299", "sku,price\nMUG,15\nOVEN,1199", `${WHOLE}\nPAN,5`])(
    "may become %j",
    (text) => {
      expect(doubtAbout(ends(text), ends(WHOLE))).toBeUndefined();
    },
  );
});

describe("versions", () => {
  const last = (...sightings) =>
    sightings.reduce((verdict, next) => judge(next, verdict?.versions), undefined);
  const a = { content: "a", seenAtMs: 1000, generatedAtMs: 500, modifiedAtMs: 600 };
  const b = { content: "b", seenAtMs: 2000 };

  test.each([
    ["the earlier of its dates", { generatedAtMs: 1500, modifiedAtMs: 1600 }, 1500],
    ["its server's, if its own stands still", { generatedAtMs: 500, modifiedAtMs: 1600 }, 1600],
    ["the last read of the one before, with no date", {}, 1000],
    ["its own read, with a date ahead", { modifiedAtMs: 9000 }, 2000],
  ])("a changed file is dated by %s", (_by, dates, madeAtMs) => {
    expect(last(a, { ...b, ...dates })).toMatchObject({ is: "new", versions: { madeAtMs } });
  });

  test("a new date alone is no news, an older one is refused, and an absurd one blocks nothing", () => {
    expect(last(a, { ...a, seenAtMs: 2000, generatedAtMs: 1900 }).is).toBe("unchanged");
    expect(() => last(a, { ...b, generatedAtMs: 400, modifiedAtMs: 1900 })).toThrow("before the last one");
    expect(last({ ...a, generatedAtMs: 1e12 }, { ...b, generatedAtMs: 1500 }).is).toBe("new");
  });

  test.each([
    ["the same bytes keep their time", b, true, 500],
    ["the same rows keep theirs", { content: "a", seenAtMs: 2000 }, false, 500],
    ["new rows with the same dates follow the last read", { ...a, ...b }, false, 1000],
    ["an older file just follows the last", { ...b, generatedAtMs: 400 }, false, 501],
  ])("after saving, %s", (_what, sighting, isSameFile, madeAtMs) => {
    const verdict = judgeAfterSaving(sighting, last(a).versions, isSameFile);
    expect(verdict).toMatchObject({ is: "new", versions: { madeAtMs } });
  });

  test("an earlier version is taken with a newer date, or once it has stayed", () => {
    const back = { content: "a", seenAtMs: 3000 };
    const later = { content: "a", seenAtMs: 3000 + RETURN_WAIT_MS };
    expect(last(a, b, { ...back, modifiedAtMs: 2500 }).is).toBe("new");
    expect(last(a, b, back).is).toBe("returned");
    expect(last(a, b, back, later).is).toBe("new");
    expect(last(a, b, back, { ...b, seenAtMs: 4000 }, later).is).toBe("returned");
  });
});
