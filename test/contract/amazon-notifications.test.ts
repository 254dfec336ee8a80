import { amazon } from "@shelfsync/amazon";
import Ajv from "ajv";

import { placeOfQueue } from "../../libs/marketplaces/amazon/src/notifications/queue";
import { testWithSpecs } from "./specs";
import { amazonShop, specFile } from "./support/amazon";
import { startLocalSqs } from "./support/local-sqs";

const NEVER = new AbortController().signal;
const UNUSED_QUEUE = "http://127.0.0.1/1/orders";

async function subscribing(sqsQueues: string[]) {
  const shop = await amazonShop({ sqsQueues });
  return {
    shop,
    subscribe: () => amazon.notifications(shop.connection).subscribe!("", shop.connection.call),
  };
}

describe("subscribing", () => {
  test.each([
    ["no-destination", [], "createDestination"],
    ["several-destinations", [UNUSED_QUEUE, `${UNUSED_QUEUE}2`], "deleteDestination"],
  ])("is refused with %s, and the step to take", async (code, queues, step) => {
    const { subscribe } = await subscribing(queues);
    await expect(subscribe()).rejects.toMatchObject({
      kind: "refused",
      code,
      message: expect.stringContaining(step),
    });
  });

  test.each([
    ["garbage", {}, 1],
    ["ignore", {}, 2],
    ["status", { status: 500 }, 2],
  ])("fails on %s, and a repeat writes only what is missing", async (kind, extra, writes) => {
    const { shop, subscribe } = await subscribing([UNUSED_QUEUE]);
    await shop.fault(kind, { method: "POST", path: "subscriptions", count: 1, ...extra });
    await expect(subscribe()).rejects.toMatchObject({ kind: "unknown" });
    await subscribe();
    await subscribe();
    expect(await shop.count("POST", "subscriptions")).toBe(writes);
  });
});

test("the region and the endpoint come from the queue's URL", () => {
  for (const host of [
    "sqs.eu-west-1.amazonaws.com",
    "eu-west-1.queue.amazonaws.com",
    "vpce-1.sqs.eu-west-1.vpce.amazonaws.com",
  ])
    expect(placeOfQueue(`https://${host}/1/q`)).toEqual({ endpoint: `https://${host}`, region: "eu-west-1" });
  for (const url of ["arn:aws:sqs:eu-west-1:1:q", "orders", "http://127.0.0.1"])
    expect(() => placeOfQueue(url)).toThrow("must be a URL");
});

describe("a local SQS", () => {
  let sqs: Awaited<ReturnType<typeof startLocalSqs>>;
  const realEnv = process.env;
  beforeAll(async () => {
    sqs = await startLocalSqs();
    process.env = {
      ...Object.fromEntries(Object.entries(realEnv).filter(([name]) => !name.startsWith("AWS_"))),
      AWS_ACCESS_KEY_ID: "test",
      AWS_SECRET_ACCESS_KEY: "test",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: "/dev/null",
      AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    };
  });
  afterAll(async () => {
    process.env = realEnv;
    await sqs?.stop();
  });

  test("gives a cue for a sale and for a request to cancel, and keeps no message", async () => {
    const QueueUrl = await sqs.createQueue("orders");
    const { shop, subscribe } = await subscribing([QueueUrl]);
    await subscribe();
    const queue = amazon.notificationQueue(QueueUrl);
    for (const MessageBody of ["<not json", "null", '{"NotificationType":"ORDER_CHANGE"}'])
      await sqs.call("SendMessage", { QueueUrl, MessageBody });
    expect(await queue.take(NEVER)).toEqual([]);

    const waiting = queue.take(NEVER);
    const order = await shop.buy("MUG");
    const cue = { sellerId: shop.account.sellerId, orderIds: [order.id] };
    expect(await waiting).toEqual([cue]);
    await shop.act(order, "request-cancellation");
    expect(await queue.take(NEVER)).toEqual([cue]);
    expect(
      (await sqs.call("GetQueueAttributes", { QueueUrl, AttributeNames: ["All"] })).Attributes,
    ).toMatchObject({
      ApproximateNumberOfMessages: "0",
      ApproximateNumberOfMessagesNotVisible: "0",
    });
  });

  test("a wait ends with its signal, and a missing queue is an error", async () => {
    const QueueUrl = await sqs.createQueue("stopping");
    await sqs.call("SendMessage", { QueueUrl, MessageBody: "stays" });
    expect(await amazon.notificationQueue(QueueUrl).take(AbortSignal.abort())).toEqual([]);
    expect((await sqs.call("ReceiveMessage", { QueueUrl })).Messages).toHaveLength(1);
    await expect(amazon.notificationQueue(`${QueueUrl}-not`).take(NEVER)).rejects.toThrow("does not exist");
  });

  testWithSpecs("gets messages from the simulator that fit Amazon's schema", async () => {
    const QueueUrl = await sqs.createQueue("schema");
    const { shop, subscribe } = await subscribing([QueueUrl]);
    await subscribe();
    await shop.buy("MUG");
    const { Messages } = await sqs.call("ReceiveMessage", { QueueUrl, WaitTimeSeconds: 20 });
    const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false });
    ajv.validate(JSON.parse(specFile("notification-order-change")), JSON.parse(Messages[0].Body));
    expect(ajv.errors).toBeNull();
  });
});
