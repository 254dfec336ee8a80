// Subscriptions to ORDER_CHANGE, and its messages, which go to an SQS queue on this machine.
import { randomUUID } from "node:crypto";

import { z } from "zod";

import { ok } from "../core/call";
import type { OrderRules } from "../core/order-actions";
import { push } from "../core/push";
import type { Table } from "../core/store";
import { iso, SECOND_MS } from "../core/time";
import type { Listings } from "./listings";
import { itemIdOf, statusOf, storeOfOrder } from "./orders";
import { type AmazonAccount, STORES } from "./settings";
import { type Operation, parse, rate, refuse } from "./wire";

const NOTIFICATIONS = "/notifications/v1";
const TYPE = "ORDER_CHANGE";
const OLD_SPELLINGS: Record<string, string> = {
  PENDING: "Pending",
  UNSHIPPED: "Unshipped",
  PARTIALLY_SHIPPED: "PartiallyShipped",
  SHIPPED: "Shipped",
  CANCELLED: "Canceled",
};
const SQS_HEADERS = {
  "content-type": "application/x-amz-json-1.0",
  "x-amz-target": "AmazonSQS.SendMessage",
  // A local SQS checks no signature, but may read the service and the region from here.
  authorization:
    "AWS4-HMAC-SHA256 Credential=sandbox/20260101/us-east-1/sqs/aws4_request, SignedHeaders=host, Signature=0",
};

const newSubscription = z.object({ payloadVersion: z.literal("1.0"), destinationId: z.string() });
type Subscription = z.infer<typeof newSubscription> & { readonly subscriptionId: string };

const subscriptionsOf = (account: AmazonAccount): Table<Subscription> => account.table("subscriptions");

const queuesById = ({ behaviour }: AmazonAccount): Map<string, string> =>
  new Map(behaviour.sqsQueues?.map((url) => [url.slice(url.lastIndexOf("/") + 1), url]));

export function notificationOperations(account: AmazonAccount): Operation[] {
  const subscriptions = subscriptionsOf(account);
  return [
    {
      route: `GET ${NOTIFICATIONS}/destinations`,
      rate: rate(1, 5),
      grantless: true,
      run: () =>
        ok({
          payload: [...queuesById(account).keys()].map((name) => ({
            name,
            destinationId: name,
            resource: { sqs: { arn: `arn:aws:sqs:us-east-1:000000000000:${name}` } },
          })),
        }),
    },
    {
      route: `GET ${NOTIFICATIONS}/subscriptions/${TYPE}`,
      rate: rate(1, 5),
      run: () => ok({ payload: subscriptions.rows.get(TYPE) ?? refuse(404, "There is no subscription") }),
    },
    {
      route: `POST ${NOTIFICATIONS}/subscriptions/${TYPE}`,
      rate: rate(1, 5),
      run(call) {
        const payload = { ...parse(newSubscription, call.body), subscriptionId: randomUUID() };
        if (!queuesById(account).has(payload.destinationId)) refuse(400, "There is no such destination");
        if (subscriptions.rows.has(TYPE)) refuse(409, "The subscription already exists");
        if (!call.ignored) subscriptions.put(TYPE, payload);
        return ok({ payload });
      },
    },
  ];
}

export function announcer(account: AmazonAccount, listings: Listings): OrderRules["announce"] {
  const subscriptions = subscriptionsOf(account);
  return (part, news) => {
    const subscription = subscriptions.rows.get(TYPE);
    const QueueUrl = subscription && queuesById(account).get(subscription.destinationId);
    if (!subscription || !QueueUrl) return;
    const time = iso(account.now());
    const isRequest = news === "cancellation-requested";
    const OrderChangeNotification = {
      NotificationLevel: "OrderLevel",
      SellerId: account.row.sellerId,
      AmazonOrderId: part.orderId,
      OrderChangeType: isRequest ? "BuyerRequestedChange" : "OrderStatusChange",
      OrderChangeTrigger: {
        TimeOfOrderChange: time,
        ChangeReason: isRequest ? "Buyer Requested Cancel" : "Order Status Change",
      },
      Summary: {
        MarketplaceId: STORES[storeOfOrder(listings, part)].id,
        OrderStatus: OLD_SPELLINGS[statusOf(account, account.orders.partsOf(part.orderId))],
        PurchaseDate: iso(part.placedMs),
        DestinationPostalCode: "1011 AB",
        FulfillmentType: "MFN",
        OrderType: "StandardOrder",
        OrderItems: part.lines.map(({ sku, quantity }) => ({
          OrderItemId: itemIdOf(account, part, sku),
          SellerSKU: sku,
          SupplySourceId: null,
          Quantity: quantity,
        })),
      },
    };
    const MessageBody = JSON.stringify({
      NotificationVersion: "1.0",
      NotificationType: TYPE,
      PayloadVersion: "1.0",
      EventTime: time,
      Payload: { OrderChangeNotification },
      NotificationMetadata: {
        ApplicationId: account.row.credentials.values.clientId,
        SubscriptionId: subscription.subscriptionId,
        PublishTime: time,
        NotificationId: randomUUID(),
      },
    });
    void push(
      new URL(QueueUrl).origin,
      JSON.stringify({ QueueUrl, MessageBody }),
      10 * SECOND_MS,
      SQS_HEADERS,
    );
  };
}
