// The cells of an order that is to ship.

import type { ReactNode } from "react";

import { count, dateTime, duration } from "../format";
import { DismissRequests, REQUEST_NAMES } from "../orders/requests";
import { Ago, Badge, TwoLines, type Tone } from "../ui/basics";
import { urgencyOf, type Order, type Standing } from "./standing";

const AWAITED = "The marketplace's list will show it soon.";

export const STANDINGS: Readonly<Record<Standing, { label: string; tone: Tone; about?: string }>> = {
  "to-pack": { label: "To pack", tone: "plain" },
  packed: { label: "Packed", tone: "good" },
  "handed-over": { label: "Handed over", tone: "good" },
  "on-hold": { label: "On hold", tone: "warn", about: "The marketplace does not let it be packed yet." },
  shipping: { label: "Being shipped", tone: "info" },
  shipped: { label: "Shipped", tone: "good", about: AWAITED },
  cancelling: { label: "Being cancelled", tone: "info" },
  cancelled: { label: "Cancelled", tone: "info", about: AWAITED },
  answering: { label: "Answering the buyer", tone: "info" },
  answered: { label: "Buyer answered", tone: "info", about: AWAITED },
  "buyer-asks": { label: "Buyer asks to cancel", tone: "warn" },
  "in-doubt": {
    label: "Shipped, yet listed to pack",
    tone: "warn",
    about: "Look in the marketplace's portal before you pack it again.",
  },
  closed: { label: "No longer open", tone: "plain" },
};

export function Deadline({ order }: { order: Order }): ReactNode {
  const urgency = urgencyOf(order, Date.now());
  const left = duration(Math.abs(Date.parse(order.shipBy) - Date.now()) / 1000);
  return (
    <TwoLines
      under={
        <>
          <time dateTime={order.shipBy}>{dateTime(order.shipBy).replace(/ \d{4},/, ",")}</time>
          {order.shipByIsEstimate && <em title="The marketplace names no such time"> estimate</em>}
        </>
      }
    >
      {urgency === "late" && <Badge tone="bad">Late by {left}</Badge>}
      {urgency === "nearly-late" && <Badge tone="warn">Only {left} left</Badge>}
      {!urgency && <Ago at={order.shipBy} />}
    </TwoLines>
  );
}

export function Picks({ order: { picks, lines } }: { order: Order }): ReactNode {
  return (
    <>
      {picks.map(({ sku, offerId, title, quantity }, index) => (
        <div key={index}>
          <strong className={quantity > 1 ? "several" : undefined}>{count(quantity)} ×</strong>{" "}
          <strong>{sku ?? `offer ${offerId ?? ""}`}</strong> <span className="quiet">{title}</span>
          {sku === null && <Badge tone="warn">Matches no product</Badge>}
        </div>
      ))}
      {lines.some((line) => line.oversoldQuantity > 0 && line.openQuantity > 0) && (
        <Badge tone="bad">Oversold</Badge>
      )}
    </>
  );
}

export function State({ tenant, order }: { tenant: string; order: Order }): ReactNode {
  const { request, standing } = order;
  const { label, tone, about } = STANDINGS[standing];
  const needs = [order.deliveredBy === "seller" && "You deliver", order.needsMarkingCodes && "Marking codes"];
  const isPartShipped = standing === "to-pack" && request?.action === "ship" && request.state === "done";
  return (
    <div className="state">
      <Badge tone={tone}>{label}</Badge>{" "}
      <small>{standing === "to-pack" && needs.filter(Boolean).join(" · ")}</small>
      {about && <div className="quiet small">{about}</div>}
      {isPartShipped && request.endedAt && (
        <div className="warn small remark">
          A part was shipped <Ago at={request.endedAt} />. The quantities lag until the marketplace lists it.
        </div>
      )}
      {request?.state === "refused" ? (
        <div className="bad small remark">
          <strong>{REQUEST_NAMES[request.action]} was refused.</strong> {request.message}{" "}
          <DismissRequests tenant={tenant} ids={[request.id]} />
        </div>
      ) : (
        request?.message && <div className="quiet small">{request.message}</div>
      )}
    </div>
  );
}
