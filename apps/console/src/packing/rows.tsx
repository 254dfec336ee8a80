// The cells of an order that is to ship.

import type { ReactNode } from "react";

import { count, dateIn, duration } from "../format";
import { rich, t } from "../language/text";
import { DismissRequests, REQUEST_NAMES } from "../orders/requests";
import { Ago, Badge, TwoLines, type Tone } from "../ui/basics";
import { urgencyOf, type Order, type Standing } from "./standing";

const AWAITED = t("The marketplace's list will show it soon.");

export const STANDINGS: Readonly<Record<Standing, { label: string; tone: Tone; about?: string }>> = {
  "to-pack": { label: t("To pack"), tone: "plain" },
  packed: { label: t("Packed"), tone: "good" },
  "handed-over": { label: t("Handed over"), tone: "good" },
  "on-hold": {
    label: t("On hold"),
    tone: "warn",
    about: t("The marketplace does not let it be packed yet."),
  },
  shipping: { label: t("Being shipped"), tone: "info" },
  shipped: { label: t("Shipped"), tone: "good", about: AWAITED },
  cancelling: { label: t("Being cancelled"), tone: "info" },
  cancelled: { label: t("Cancelled"), tone: "info", about: AWAITED },
  answering: { label: t("Answering the buyer"), tone: "info" },
  answered: { label: t("Buyer answered"), tone: "info", about: AWAITED },
  "buyer-asks": { label: t("Buyer asks to cancel"), tone: "warn" },
  "in-doubt": {
    label: t("Shipped, yet listed to pack"),
    tone: "warn",
    about: t("Look in the marketplace's portal before you pack it again."),
  },
  closed: { label: t("No longer open"), tone: "plain" },
};

export function Deadline({ order }: { order: Order }): ReactNode {
  const urgency = urgencyOf(order, Date.now());
  const left = duration(Math.abs(Date.parse(order.shipBy) - Date.now()) / 1000);
  return (
    <TwoLines
      under={
        <>
          <time dateTime={order.shipBy}>
            {dateIn(order.shipBy, { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" })}
          </time>
          {order.shipByIsEstimate && (
            <em title={t("The marketplace names no such time")}> {t("estimate")}</em>
          )}
        </>
      }
    >
      {urgency === "late" && <Badge tone="bad">{t("Late by {left}", { left })}</Badge>}
      {urgency === "nearly-late" && <Badge tone="warn">{t("Only {left} left", { left })}</Badge>}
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
          <strong>{sku ?? t("offer {offerId}", { offerId: offerId ?? "" })}</strong>{" "}
          <span className="quiet">{title}</span>
          {sku === null && <Badge tone="warn">{t("Matches no product")}</Badge>}
        </div>
      ))}
      {lines.some((line) => line.oversoldQuantity > 0 && line.openQuantity > 0) && (
        <Badge tone="bad">{t("Oversold")}</Badge>
      )}
    </>
  );
}

export function State({ tenant, order }: { tenant: string; order: Order }): ReactNode {
  const { request, standing } = order;
  const { label, tone, about } = STANDINGS[standing];
  const needs = [
    order.deliveredBy === "seller" && t("You deliver"),
    order.needsMarkingCodes && t("Marking codes"),
  ];
  const isPartShipped = standing === "to-pack" && request?.action === "ship" && request.state === "done";
  return (
    <div className="state">
      <Badge tone={tone}>{label}</Badge>{" "}
      <small>{standing === "to-pack" && needs.filter(Boolean).join(" · ")}</small>
      {about && <div className="quiet small">{about}</div>}
      {isPartShipped && request.endedAt && (
        <div className="warn small remark">
          {rich("A part was shipped {when}. The quantities lag until the marketplace lists it.", {
            when: <Ago at={request.endedAt} />,
          })}
        </div>
      )}
      {request?.state === "refused" ? (
        <div className="bad small remark">
          <strong>{t("{request} was refused.", { request: REQUEST_NAMES[request.action] })}</strong>{" "}
          {request.message} <DismissRequests tenant={tenant} ids={[request.id]} />
        </div>
      ) : (
        request?.message && <div className="quiet small">{request.message}</div>
      )}
    </div>
  );
}
