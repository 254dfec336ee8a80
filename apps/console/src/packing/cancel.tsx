import type { CancelReason } from "@shelfsync/domain";
import type { ReactNode } from "react";

import { t } from "../language/text";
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
  "out-of-stock": t("Out of stock"),
  damaged: t("Damaged"),
  "buyer-asked": t("The buyer asked"),
  "cannot-deliver": t("Cannot deliver"),
  "wrong-price": t("Wrong price"),
  other: t("Another reason"),
};

export function CancelForm({ tenant, orders: chosen }: Props): ReactNode {
  const orders = chosen.filter(canCancel);
  const n = orders.length;
  const begun = orders.filter(({ standing }) => /^(shipping|shipped|packed|handed-over)$/.test(standing));
  async function cancel(entries: Entries): Promise<void> {
    const reason = entries.text("reason") as CancelReason;
    await confirm({
      title: t("Cancel {n, plural, one {# order} other {# orders}}?", { n }),
      yes: t("Cancel {n, plural, one {# order} other {# orders}}", { n }),
      no: t("Go back"),
      danger: true,
      body: [
        t(
          "All that has not shipped is cancelled. This cannot be undone, and a marketplace may charge for it.",
        ),
        reason === "out-of-stock"
          ? t(
              "As they are out of stock, the units stay off sale on every marketplace until the shelf is counted again.",
            )
          : t(
              "The units go back on sale. If they are not on the shelf, choose “Out of stock”, which keeps them off sale until the next count.",
            ),
      ].join(" "),
    });
    const comment = entries.text("comment") || undefined;
    const items = orders.map(({ account, orderId }) => ({ account, orderId, reason, comment }));
    await sendRequests("POST /tenants/:tenant/orders/cancel", tenant, items);
  }
  return (
    <Form submit={t("Continue")} leave={t("Keep the orders")} run={cancel}>
      {orders.length < chosen.length && (
        <Notice tone="warn">
          {t("Left out, as cancelled or closed: {n, plural, one {# order} other {# orders}}.", {
            n: chosen.length - orders.length,
          })}
        </Notice>
      )}
      {begun.length > 0 && (
        <Notice tone="warn">
          {t("Among them, packed or shipped already: {n, plural, one {# order} other {# orders}}.", {
            n: begun.length,
          })}
        </Notice>
      )}
      <Select
        label={t("Reason")}
        name="reason"
        required
        options={[["", t("Choose one")], ...Object.entries(REASONS)]}
      />
      <Input
        label={t("Comment")}
        name="comment"
        maxLength={500}
        hint={t("Some marketplaces show it to the buyer")}
      />
      <OrderSummary orders={orders} />
    </Form>
  );
}

const ANSWERS = [
  {
    accept: true,
    verb: t("Accept"),
    title: (n: number) => t("Accept {n, plural, =1 {the request} other {# requests}} to cancel?", { n }),
    yes: (n: number) => t("Accept {n, plural, =1 {the request} other {# requests}}", { n }),
    effect: t("This cancels the order, and cannot be undone. Do not send it."),
  },
  {
    accept: false,
    verb: t("Refuse"),
    title: (n: number) => t("Refuse {n, plural, =1 {the request} other {# requests}} to cancel?", { n }),
    yes: (n: number) => t("Refuse {n, plural, =1 {the request} other {# requests}}", { n }),
    effect: t("The order stands, and must be delivered."),
  },
];

export function AnswerBuyer({ tenant, orders }: Props): ReactNode {
  return ANSWERS.map(({ accept, verb, title, yes, effect }) => (
    <Action
      key={verb}
      needs="orders"
      ask={{
        title: title(orders.length),
        yes: yes(orders.length),
        no: t("Go back"),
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
        return sendRequests("POST /tenants/:tenant/orders/answer-cancellation", tenant, items);
      }}
    >
      {orders.length === 1 ? verb : yes(orders.length)}
    </Action>
  ));
}
