// Amazon posts nothing. It puts the notifications of all an application's sellers in that application's SQS queue.
import {
  hasStatus,
  ignore,
  lenient,
  type Notifications,
  refusedError,
  unknownError,
  unlessMissing,
} from "@shelfsync/ports";
import { z } from "zod";

import type { Api } from "../api";
import { LIMITS } from "../limits";

const SCOPE = "sellingpartnerapi::notifications";
const DESTINATIONS = "/notifications/v1/destinations";
const SUBSCRIPTION = "/notifications/v1/subscriptions/ORDER_CHANGE";

const destinationsSchema = z.object({
  payload: z.array(
    z.object({ destinationId: z.string(), resource: z.object({ sqs: lenient(z.object({})) }) }),
  ),
});
const subscriptionSchema = z.object({ payload: z.object({ destinationId: z.string() }) });

async function onlyDestination(api: Api): Promise<string> {
  const { payload } = await api.getAsApplication(
    SCOPE,
    DESTINATIONS,
    [LIMITS.destinations],
    destinationsSchema,
  );
  const [queue, ...others] = payload.filter(({ resource }) => resource.sqs);
  if (!queue) {
    const message =
      "The application has no SQS destination. Make a standard queue that lets AWS account 437568002678 call SendMessage and GetQueueAttributes, and give its ARN to Amazon's createDestination";
    throw refusedError("no-destination", message);
  }
  if (others.length > 0) {
    const message = `The application has ${others.length + 1} SQS destinations. Remove those that Shelfsync does not read with deleteDestination, or subscribe the seller to ORDER_CHANGE yourself with createSubscription`;
    throw refusedError("several-destinations", message);
  }
  return queue.destinationId;
}

export function createNotifications(api: Api): Notifications {
  const limits = [LIMITS.subscription];
  const subscribedTo = async (): Promise<string | undefined> =>
    (await api.get(SUBSCRIPTION, limits, subscriptionSchema).catch(unlessMissing))?.payload.destinationId;

  return {
    async subscribe(_url, send) {
      const destinationId = await onlyDestination(api);
      let current = await subscribedTo();
      if (current === undefined) {
        const body = { payloadVersion: "1.0", destinationId };
        await api
          .call({ method: "POST", path: SUBSCRIPTION, body, limits }, z.object({}), send)
          .catch(ignore((error) => hasStatus(error, 409)));
        current = await subscribedTo();
      }
      if (current === undefined)
        throw unknownError("not-applied", "Amazon took the subscription, and does not show it. Try again");
      // Amazon keeps a destination for as long as it has subscriptions, so this is not to be expected.
      if (current !== destinationId) {
        const message =
          "The seller's ORDER_CHANGE goes to another destination. End that with deleteSubscriptionById";
        throw refusedError("subscribed-elsewhere", message);
      }
    },
  };
}
