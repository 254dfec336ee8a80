import { once } from "node:events";
import { createServer } from "node:http";

import { createDecoder, createEncoder } from "./avro";
import { openRegistry } from "./registry";

const topic = { name: "numbers", schema: '"int"' };
const SEVEN_OF_SCHEMA_5 = Buffer.of(0, 0, 0, 0, 5, 14);

/** With none left, it never answers. */
const replies = [];
const server = createServer((_, response) => {
  const [status, text] = replies.shift() ?? [];
  if (status) response.writeHead(status).end(text);
});
const registry = (timeoutMs?) =>
  openRegistry({ SHELFSYNC_REGISTRY_URL: `http://127.0.0.1:${server.address().port}` }, timeoutMs);
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close().closeAllConnections());

test.each([
  [404, "<html>Not Found</html>"],
  [404, '{"error_code":404,"message":"HTTP 404 Not Found"}'],
  [200, "<html>Please log in</html>"],
  [503, '{"error_code":40403}'],
])("G10: a good record outwaits the answer %d %s", async (status, text) => {
  const decode = createDecoder(registry(), topic);
  replies.push([status, text], [200, JSON.stringify({ schema: topic.schema })]);
  await expect(decode(SEVEN_OF_SCHEMA_5)).rejects.toMatchObject({
    name: "Error",
    message: expect.stringContaining(`answered ${status}`),
  });
  expect(await decode(SEVEN_OF_SCHEMA_5)).toBe(7);
});

test("a record is undecodable when the registry itself says that it lacks the schema", async () => {
  replies.push([404, '{"error_code":40403,"message":"Schema 5 not found"}']);
  await expect(createDecoder(registry(), topic)(SEVEN_OF_SCHEMA_5)).rejects.toMatchObject({
    name: "UndecodableError",
    message: "Schema 5 is not registered",
  });
});

test("a registry that never answers is given up on", async () => {
  await expect(createDecoder(registry(20), topic)(SEVEN_OF_SCHEMA_5)).rejects.toMatchObject({
    name: "TimeoutError",
  });
  await expect(createEncoder(registry(20), topic)).rejects.toThrow("Timeout (20ms)");
});
