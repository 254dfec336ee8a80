import { lenient, NotTried, parseReply, VendorError } from "@shelfsync/ports";
import { z } from "zod";

import { daysLeft } from "./report";
import { runProbes } from "./run-probes";

const EXPIRY = new Date("2026-06-01T00:00:00Z");
const schema = z.object({ total: z.int(), name: lenient(z.string()) });
const KINDS = { 400: "refused", 403: "account", 429: "throttled", 503: "unknown" };

/** A client that quotes the vendor's words in its errors, as real ones do. */
async function read(connection, kinds = KINDS) {
  const reply = await connection.call({ limits: [{ name: "orders" }] });
  if (reply.status === 200) return void parseReply(schema, reply);
  const { code, words } = JSON.parse(reply.text);
  throw new VendorError(kinds[reply.status], code, `HTTP ${reply.status} ${words}`);
}

/** Each answer is a status and a body, or an error. The budget has one request to spare for each. */
async function probed(answers, run = read, more = {}) {
  const logged = [];
  const log = { error: ({ err }) => logged.push(err) };
  const link = {
    budget: { takeSpare: async () => answers.length > 0 },
    async send(_request, _permit, unpaid) {
      expect(unpaid).toEqual([]);
      const answer = answers.shift();
      if (answer instanceof Error) throw answer;
      return { status: answer[0], text: JSON.stringify(answer[1]) };
    },
  };
  const marketplace = {
    probes: (connection) => [
      { call: "GET /orders", purpose: "Orders", needs: "Sales", run: () => run(connection) },
    ],
    directory: () => ({ identify: async () => ({ sellerId: "1", credentialsExpireAt: EXPIRY }) }),
    ...more,
  };
  const { signal } = new AbortController();
  const result = await runProbes({ marketplace, link, log, signal, onProgress: async () => undefined });
  return { ...result, logged, finding: result.calls[1] };
}

test("a sound reply works, and the key's end is learnt", async () => {
  expect(await probed([[200, { total: 1 }]])).toMatchObject({
    calls: [
      { call: "Credentials", verdict: "works" },
      { call: "GET /orders", verdict: "works", status: 200, details: [] },
    ],
    credentialsExpireAt: EXPIRY,
  });
});

test.each([
  [{ total: 1, name: 5 }, "name: expected string or null, found number"],
  [{ total: "1" }, "total: expected integer, found string"],
])("%j differs, whether or not the client can read it", async (body, detail) => {
  expect((await probed([[200, body]])).finding).toMatchObject({ verdict: "differs", details: [detail] });
});

test("what a probe finds itself differs, and a long list is cut", async () => {
  const states = Array.from({ length: 25 }, (_, index) => `unknown state ${index}`);
  const { finding } = await probed([], async () => states);
  expect(finding).toMatchObject({ verdict: "differs", details: [...states.slice(0, 20), "and 5 more"] });
});

test.each([
  [400, "refused"],
  [403, "refused"],
  [429, "failed"],
  [503, "failed"],
])("G12: HTTP %i is %s, with the vendor's code and without its words", async (status, verdict) => {
  const { finding } = await probed([[status, { code: "E7", words: "for Ann Smith" }]]);
  expect(finding).toMatchObject({ verdict, status, code: "E7", needs: "Sales" });
  const wordy = await probed([[status, { code: "no parcel for Ann Smith" }]]);
  expect(JSON.stringify([finding, wordy.finding])).not.toContain("Ann");
});

test("a denial is a refusal, even if the client would try again", async () => {
  const denial = [403, { code: "Unauthorized" }];
  const hopeful = await probed([denial], (connection) => read(connection, { 403: "throttled" }));
  const twice = await probed([denial], (connection) => read(connection).catch(() => read(connection)));
  expect([hopeful.finding.verdict, twice.finding.verdict]).toEqual(["refused", "refused"]);
});

test("a probe may excuse the denial of a call that the account does not need", async () => {
  const excuse = () => Promise.reject(new NotTried("It needs no feed."));
  const { finding } = await probed([[403, { code: "E7" }]], (connection) => read(connection).catch(excuse));
  expect(finding.verdict).toBe("not-tried");
});

test("a timeout has failed, even after a reply that was sound", async () => {
  const answers = [[200, { total: 1 }], new VendorError("unknown", "timeout", "no reply within 10 ms")];
  const { finding } = await probed(answers, (connection) => read(connection).then(() => read(connection)));
  expect(finding).toMatchObject({
    verdict: "failed",
    status: null,
    code: "timeout",
    details: ["no reply within 10 ms"],
  });
});

test("a call without budget, or with nothing to ask about, is not tried", async () => {
  expect((await probed([])).finding).toMatchObject({ verdict: "not-tried", status: null });
  const { finding } = await probed([], () => Promise.reject(new NotTried("There is no order.")));
  expect(finding).toMatchObject({ verdict: "not-tried", details: ["There is no order."] });
});

test("a fault of ours goes to the log, and not into the report", async () => {
  const { finding, logged } = await probed([], () =>
    Promise.reject(new TypeError("Ann Smith is not a function")),
  );
  expect(finding.verdict).toBe("failed");
  expect(JSON.stringify(finding)).not.toContain("Ann");
  expect(logged).toHaveLength(1);
});

test.each(["probes", "directory"])(
  "credentials that `%s` refuses outright give a report",
  async (factory) => {
    const refuse = () => {
      throw new VendorError("account", "bad-credentials", "The token is read-only");
    };
    const { calls } = await probed([], read, { [factory]: refuse });
    expect(calls[0]).toMatchObject({
      verdict: "refused",
      code: "bad-credentials",
      details: ["The token is read-only"],
    });
  },
);

test("days left are whole, and negative from the moment of expiry", () => {
  const at = (hours) => daysLeft(EXPIRY, new Date(EXPIRY.getTime() + hours * 3_600_000));
  expect([at(-49), at(-1), at(1), daysLeft(undefined, EXPIRY)]).toEqual([2, 0, -1, null]);
});
