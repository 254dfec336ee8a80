import type { CancelReason } from "@shelfsync/domain";
import type { ReactNode } from "react";

import { plural } from "../format";
import { sendRequests } from "../orders/requests";
import { Action, Form } from "../ui/actions";
import { Notice } from "../ui/basics";
import type { Entries } from "../ui/entries";
import { Input, Select } from "../ui/fields";
import { confirm } from "../ui/overlays";
import { OrderSummary } from "./order-summary";
import { canCancel, type Order } from "./standing";

interface Props {
  readonly tenant: string;
  readonly orders: readonly Order[];
}

const REASONS: Readonly<Record<CancelReason, string>> = {
  "out-of-stock": "Out of stock",
  damaged: "Damaged",
  "buyer-asked": "The buyer asked",
  "cannot-deliver": "Cannot deliver",
  "wrong-price": "Wrong price",
  other: "Another reason",
};

export function CancelForm({ tenant, orders: chosen }: Props): ReactNode {
  const orders = chosen.filter(canCancel);
  const these = plural(orders.length, "order");
  const begun = orders.filter(({ standing }) => /^(shipping|shipped|packed|handed-over)$/.test(standing));
  async function cancel(entries: Entries): Promise<void> {
    const reason = entries.text("reason") as CancelReason;
    await confirm({
      title: `Cancel ${these}?`,
      yes: `Cancel ${these}`,
      no: "Go back",
      danger: true,
      body: `All that has not shipped is cancelled. This cannot be undone, and a marketplace may charge for it. ${
        reason === "out-of-stock"
          ? "As they are out of stock, the units stay off sale on every marketplace until the shelf is counted again."
          : "The units go back on sale. If they are not on the shelf, choose “Out of stock”, which keeps them off sale until the next count."
      }`,
    });
    const comment = entries.text("comment") || undefined;
    const items = orders.map(({ account, orderId }) => ({ account, orderId, reason, comment }));
    await sendRequests("POST /tenants/:tenant/orders/cancel", tenant, items, "Cancelling");
  }
  return (
    <Form submit="Continue" leave="Keep the orders" run={cancel}>
      {orders.length < chosen.length && (
        <Notice tone="warn">
          Left out, as cancelled or closed: {plural(chosen.length - orders.length, "order")}.
        </Notice>
      )}
      {begun.length > 0 && (
        <Notice tone="warn">Among them, packed or shipped already: {plural(begun.length, "order")}.</Notice>
      )}
      <Select
        label="Reason"
        name="reason"
        required
        options={[["", "Choose one"], ...Object.entries(REASONS)]}
      />
      <Input label="Comment" name="comment" maxLength={500} hint="Some marketplaces show it to the buyer" />
      <OrderSummary orders={orders} />
    </Form>
  );
}

const ANSWERS = [
  { accept: true, verb: "Accept", effect: "This cancels the order, and cannot be undone. Do not send it." },
  { accept: false, verb: "Refuse", effect: "The order stands, and must be delivered." },
];

export function AnswerBuyer({ tenant, orders }: Props): ReactNode {
  const these = orders.length === 1 ? "the request" : plural(orders.length, "request");
  return ANSWERS.map(({ accept, verb, effect }) => (
    <Action
      key={verb}
      ask={{
        title: `${verb} ${these} to cancel?`,
        yes: `${verb} ${these}`,
        no: "Go back",
        danger: accept,
        body: (
          <>
            <p>{effect}</p>
            <OrderSummary orders={orders} />
          </>
        ),
      }}
      run={() => {
        const items = orders.map(({ account, orderId }) => ({ account, orderId, accept }));
        return sendRequests("POST /tenants/:tenant/orders/answer-cancellation", tenant, items, "Answering");
      }}
    >
      {orders.length === 1 ? verb : `${verb} ${these}`}
    </Action>
  ));
}
