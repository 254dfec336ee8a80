import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** As much of SQS as carries the sandbox's messages to the API, each once. It refuses reads while `isFailing`. */
export async function startQueueStandIn() {
  const messages = [];
  const readers = new Set();
  const answer = (response, body, status = 200) =>
    response.writeHead(status, { "content-type": "application/x-amz-json-1.0" }).end(JSON.stringify(body));

  const server = createServer(async (request, response) => {
    const { MessageBody: Body } = await json(request);
    if (request.headers["x-amz-target"] !== "AmazonSQS.ReceiveMessage") {
      const MD5OfBody = Body && createHash("md5").update(Body).digest("hex");
      if (Body) messages.push({ MessageId: randomUUID(), ReceiptHandle: randomUUID(), Body, MD5OfBody });
      answer(response, {});
    } else if (queue.isFailing) {
      queue.failures += 1;
      answer(response, { __type: "com.amazonaws.sqs#QueueDoesNotExist", message: "No such queue" }, 400);
    } else {
      const giveUp = setTimeout(() => readers.delete(response) && answer(response, {}), 20_000);
      readers.add(response.on("close", () => (clearTimeout(giveUp), readers.delete(response))));
    }
    for (const reader of readers)
      if (messages.length > 0 && readers.delete(reader)) answer(reader, { Messages: messages.splice(0, 10) });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = `http://127.0.0.1:${server.address().port}/000000000000/orders`;
  const queue = {
    url,
    isFailing: false,
    failures: 0,
    // With keys of its own, the SDK looks for none on this machine or at a metadata address.
    settings: {
      SHELFSYNC_NOTIFICATION_QUEUES: `amazon=${url}`,
      AWS_ACCESS_KEY_ID: "stand-in",
      AWS_SECRET_ACCESS_KEY: "stand-in",
      AWS_EC2_METADATA_DISABLED: "true",
    },
    close: () => server.close().closeAllConnections(),
  };
  return queue;
}
