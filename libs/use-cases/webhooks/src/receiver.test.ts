import { once } from "node:events";
import { createServer } from "node:http";

import { newSecret, Receiver } from "./receiver";

const resolving = (addresses, allowedNetworks = []) => ({ allowedNetworks, resolve: async () => addresses });

test("a message goes to the address that was checked for it, and to none that is refused", async () => {
  const hosts = [];
  const receiver = createServer((request, response) => {
    hosts.push(request.headers.host);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const host = `erp.invalid:${receiver.address().port}`;
  const post = async (policy) => {
    const client = new Receiver({ url: `http://${host}/`, secret: newSecret() }, policy);
    return client
      .post({ messageId: "m", body: "{}" }, new AbortController().signal)
      .finally(() => client.close());
  };
  try {
    expect(await post(resolving(["127.0.0.1"]))).toEqual({
      error: expect.stringContaining("private address"),
    });
    expect(hosts).toEqual([]);
    expect(await post(resolving(["127.0.0.1"], ["127.0.0.1/32"]))).toBeUndefined();
    expect(hosts).toEqual([host]);
  } finally {
    receiver.close();
  }
});
