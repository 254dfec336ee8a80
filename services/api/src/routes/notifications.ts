// The marketplaces' own requests come in by http/pushes.ts.

import * as notifications from "@shelfsync/notifications";

import { route } from "../http/route";
import { keyOf } from "./accounts";

export const notificationRoutes = [
  route("GET /tenants/:tenant/accounts/:account/notifications", {
    summary: "Show whether an account's notifications are on, and when the last one came",
    needs: "settings",
    reply: notifications.notificationStatus,
    handle: (call) => notifications.showNotifications(call, keyOf(call)),
  }),
  route("POST /tenants/:tenant/accounts/:account/notifications", {
    summary: "Turn notifications on, with a new secret URL that is shown this once and replaces the former",
    needs: "settings",
    reply: notifications.subscription,
    handle: (call) => notifications.turnOnNotifications(call, keyOf(call)),
  }),
  route("DELETE /tenants/:tenant/accounts/:account/notifications", {
    summary: "Turn notifications off. Polls go on",
    needs: "settings",
    reply: notifications.notificationStatus,
    handle: (call) => notifications.turnOffNotifications(call, keyOf(call)),
  }),
];
