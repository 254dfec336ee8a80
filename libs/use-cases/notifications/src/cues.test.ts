import { FakeClock } from "../../../../test/support/fake-clock";
import { openCues } from "./cues";

const [A, B] = ["a", "b"].map((account) => ({ tenantId: "t", account }));

function start(rows = async () => []) {
  const [clock, statements] = [new FakeClock(), []];
  const sql = { rows: (_text, values) => (statements.push([clock.nowMs(), values.at(-1)]), rows()) };
  return { clock, statements, cues: openCues(sql, clock, { warn: jest.fn() }) };
}

test("the first cue goes at once, those behind it go as one, and other accounts do not wait", async () => {
  const { clock, statements, cues } = start();
  cues.cue(A, ["1"]);
  cues.cue(A, ["2"]);
  cues.cue(A, ["2", "3", "x".repeat(9000)]);
  cues.cue(B, []);
  cues.cue(B, []);
  await clock.advance(5000);
  cues.cue(A, ["4"]);
  expect(statements).toEqual([
    [0, 't/a ["1"]'],
    [0, "t/b []"],
    [250, 't/a ["2","3"]'],
    [250, "t/b []"],
    [5000, 't/a ["4"]'],
  ]);
});

test("a flood costs four notifications a second, which fit Postgres's limit and end with its last cue", async () => {
  const { clock, statements, cues } = start();
  const idOf = (index) => String(index).padStart(64, '"');
  for (let index = 0; index < 2000; index++) {
    cues.cue(A, [idOf(index)]);
    if (index % 100 === 99) await clock.advance(99);
  }
  await clock.advance(5000);
  expect(statements).toHaveLength(9);
  expect(Math.max(...statements.map(([, payload]) => Buffer.byteLength(payload)))).toBeLessThan(8000);
  expect(JSON.parse(statements.at(-1)[1].slice(4)).at(-1)).toBe(idOf(1999));
});

test("a cue that the database refuses does not hold up the next", async () => {
  const { clock, statements, cues } = start(() => Promise.reject(new Error("down")));
  cues.cue(A, ["1"]);
  cues.cue(A, ["2"]);
  await clock.advance(1000);
  expect(statements).toHaveLength(2);
});

test("the time of the last notification is written once a minute", async () => {
  const { clock, statements, cues } = start();
  for (let second = 0; second < 130; second++) {
    cues.note(Buffer.of(1));
    await clock.advance(1000);
  }
  expect(statements.map(([atMs]) => atMs)).toEqual([0, 60_000, 120_000]);
});
