import { z } from "zod";

import { routes as realRoutes } from "../routes";
import { route } from "./route";
import { buildServer } from "./server";

const KEY = "k".repeat(32);

const routes = [
  route("POST /things", {
    summary: "Add a thing",
    needs: "content",
    body: z.strictObject({
      sizes: z.array(z.int()).default([]),
      terms: z.record(z.string(), z.string()).optional(),
    }),
    reply: z.object({ sizes: z.array(z.int()), at: z.date() }),
    handle: async ({ body }) => ({ ...body, at: new Date(0), secret: "not for the caller" }),
  }),
];

async function post(url, payload?, headers = {}) {
  const sql = { rows: async () => [{}] };
  const context = {
    database: sql,
    keyring: { seal: () => Buffer.of() },
    settings: { operatorKey: KEY, requestsPerMinute: 100 },
    log: console,
  };
  const server = await buildServer(context, sql, routes);
  const reply = await server.inject({
    method: "POST",
    url,
    payload,
    headers: { authorization: `Bearer ${KEY}`, ...headers },
  });
  return reply.json();
}

test.each([{}, { "idempotency-key": "once" }])(
  "a reply has only the fields that its schema names, with the headers %j",
  async (headers) => {
    expect(await post("/v1/things", undefined, headers)).toEqual({
      sizes: [],
      at: "1970-01-01T00:00:00.000Z",
    });
  },
);

test("bad input is refused with the path of each fault, and the query's faults come first", async () => {
  const body = { sizes: [1, "2"], terms: { "S/M": 1 }, dryRun: true };
  expect(await post("/v1/things", body)).toMatchObject({
    status: 400,
    code: "invalid-body",
    errors: [{ at: "sizes.1" }, { at: "terms.S/M" }, { at: "", detail: expect.stringContaining("dryRun") }],
  });
  expect(await post("/v1/things?wait=true", body)).toMatchObject({ status: 400, code: "invalid-query" });
});

test("no reply's schema transforms, since serialising runs it backwards and would fail", () => {
  const transforming = [];
  for (const { name, definition } of realRoutes)
    z.toJSONSchema(definition.reply, {
      unrepresentable: "any",
      override({ zodSchema }) {
        if (zodSchema instanceof z.ZodTransform) transforming.push(name);
      },
    });
  expect(transforming).toEqual([]);
});
