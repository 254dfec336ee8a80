import { Findings } from "../../chaos/checker/findings.ts";
import { ACCOUNT, call, change, OTHER, soundHistory } from "../../chaos/checker/sound-history.ts";
import { acknowledgedWritesAreKept } from "./acknowledged.ts";
import { countErrors } from "./errors.ts";
import { credentialsWork, longestGapMs } from "./flow.ts";
import { nothingStaleIsSent } from "./stale.ts";

function violations(check) {
  const findings = new Findings();
  check(findings);
  return findings.violations;
}

const count = (atMs, value) => ({ sku: "CUP", value, begunMs: atMs, doneMs: atMs + 10 });

test("an acknowledged count must be in the history, unless it came after the restore's point", () => {
  const figures = [count(100, 1), count(200, 1), count(300, 2), count(500, 3), count(900, 4)];
  const journal = { figures, prices: [], restores: [{ backupMs: 400, fromMs: 600, untilMs: 700 }] };
  const missing = (...stored) =>
    violations((findings) =>
      acknowledgedWritesAreKept(
        journal,
        stored.map(([atMs, value]) => ({ kind: "count", sku: "CUP", atMs, value })),
        findings,
      ),
    );
  expect(missing([105, 1], [305, 2], [905, 4])).toEqual([]);
  expect(missing([105, 1], [905, 4])).toEqual([expect.stringContaining("count 2 of CUP")]);
  expect(missing([105, 1], [305, 2])).toEqual([expect.stringContaining("count 4 of CUP")]);
});

test("after a restore, only the seller's last figure may go out", () => {
  function afterSending(units) {
    const history = soundHistory();
    history.journal.restores.push({ backupMs: 10_000, fromMs: 58_000, untilMs: 59_000 });
    history.calls.push(call(59_500));
    history.changes.push(change(59_500, "CUP", 10, units));
    return violations((findings) => nothingStaleIsSent(history, findings));
  }
  expect(afterSending(60)).toEqual([]);
  expect(afterSending(50)).toEqual([expect.stringContaining("was sent 50")]);
});

test("credentials work only where a call was accepted", () => {
  const history = soundHistory();
  history.calls.push(call(90_000, { account: ACCOUNT }), call(90_001, { account: OTHER, status: 401 }));
  expect(violations((findings) => credentialsWork(history, 80_000, findings))).toEqual([
    expect.stringContaining(OTHER),
  ]);
});

test("a stall counts from the period's start, and until its end", () => {
  const gapMs = (...timesMs) => longestGapMs({ fromMs: 100, untilMs: 200 }, timesMs);
  expect([gapMs(), gapMs(0, 170), gapMs(110, 300), gapMs(180, 120)]).toEqual([100, 70, 90, 60]);
});

test("errors are counted by service and cause", () => {
  const line = (level) => JSON.stringify({ level, msg: "a lane failed", err: { message: "no table" } });
  const text = [line("error"), line("info"), "not JSON", line("error")].join("\n");
  expect(countErrors([{ name: "stock-sync-1.log", text }])).toEqual({
    "stock-sync-1: a lane failed: no table": 2,
  });
});
