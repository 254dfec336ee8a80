import { judged } from "./finding";
import { runChecks, withoutPasswords } from "./run-checks";

const check = (name, run = async () => judged(name, "Fine.", []), next = []) => ({
  name,
  remedy: "Cure it.",
  run,
  next,
});

test("a check that hangs or throws hides no other, and names those that needed it", async () => {
  const findings = await runChecks(
    [
      check("hangs", () => new Promise(() => undefined), [check("after")]),
      check("throws", () => Promise.reject(new Error("fetch failed", { cause: new Error("refused") }))),
      check("works", undefined, [check("too")]),
    ],
    10,
  );
  expect(findings.map(({ verdict, check: name, found }) => `${verdict} ${name}: ${found}`)).toEqual([
    "failed hangs: No answer in 0.01 seconds.",
    "not-checked after: It needs hangs.",
    "failed throws: refused",
    "ok works: Fine.",
    "ok too: Fine.",
  ]);
});

test("G12: a password that a server quotes is blanked out", () => {
  const env = {
    SHELFSYNC_DATABASE_URL: "postgres://me:p%40ss@127.0.0.1/db",
    SHELFSYNC_KAFKA_SASL_PASSWORD: "s3cret",
  };
  const [{ found }] = withoutPasswords([{ verdict: "failed", found: "p@ss, p%40ss or s3cret" }], env);
  expect(found).toBe("***, *** or ***");
});
