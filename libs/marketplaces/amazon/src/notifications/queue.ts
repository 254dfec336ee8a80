// Reads ORDER_CHANGE from SQS. A cue that is lost costs only time, so messages are deleted as soon as they are read.
import type { SQS } from "@aws-sdk/client-sqs";
import { type NotificationQueue, parseVendorJson, SECOND_MS } from "@shelfsync/ports";
import { z } from "zod";

/** The longest poll that SQS allows. */
const WAIT_SECONDS = 20;
/** For a connection that has died without a word. */
const GIVE_UP_MS = (WAIT_SECONDS + 15) * SECOND_MS;
const REGION_IN_HOST = /(?:^|\.)([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:[a-z]+\.)?(?:amazonaws\.com|api\.aws)/;
/** What local implementations assume, and the region of AWS's one host that names none. */
const DEFAULT_REGION = "us-east-1";

const id = z.string().min(1).max(64);
const messageSchema = z.object({
  NotificationType: z.literal("ORDER_CHANGE"),
  Payload: z.object({ OrderChangeNotification: z.object({ SellerId: id, AmazonOrderId: id }) }),
});

export function placeOfQueue(url: string): { endpoint: string; region: string } {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.pathname === "/")
    throw new Error(
      "Amazon's queue must be a URL such as https://sqs.eu-west-1.amazonaws.com/123456789012/NAME",
    );
  return { endpoint: parsed.origin, region: REGION_IN_HOST.exec(parsed.hostname)?.[1] ?? DEFAULT_REGION };
}

export function openQueue(QueueUrl: string): NotificationQueue {
  const place = placeOfQueue(QueueUrl);
  let client: SQS | undefined;
  return {
    async take(signal) {
      // Every service imports this package, and only one reads the queue.
      const sqs = (client ??= new (await import("@aws-sdk/client-sqs")).SQS(place));
      const options = () => ({ abortSignal: AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_MS)]) });
      try {
        const { Messages = [] } = await sqs.receiveMessage(
          { QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: WAIT_SECONDS },
          options(),
        );
        if (Messages.length === 0) return [];
        // Those that cannot be read go too, or they would come back for days.
        const Entries = Messages.map(({ ReceiptHandle }, index) => ({ Id: String(index), ReceiptHandle }));
        await sqs.deleteMessageBatch({ QueueUrl, Entries }, options());
        return Messages.flatMap(({ Body = "" }) => {
          const change = messageSchema.safeParse(parseVendorJson(Body)).data?.Payload.OrderChangeNotification;
          return change ? { sellerId: change.SellerId, orderIds: [change.AmazonOrderId] } : [];
        });
      } catch (error) {
        if (signal.aborted) return [];
        throw error;
      }
    },
  };
}
