import type { ReactNode } from "react";

import { call, writeAll, type Item } from "../api";
import { t } from "../language/text";
import { hrefOfSubject } from "../orders/requests";
import { Action, FormDialog } from "../ui/actions";
import { Input } from "../ui/fields";
import type { Group } from "./remedies";
import { AcceptWildRate, DecideNewOffer, OpenSource } from "./source-remedies";

interface Props {
  readonly group: Group;
  readonly item: Item<"GET /tenants/:tenant/inbox">;
}

function OpenOrder({ group: { tenant, account }, item }: Props): ReactNode {
  return (
    <a className="button" href={hrefOfSubject(tenant, { account, orderId: item.ref, action: "ship" })}>
      {t("Open")}
    </a>
  );
}

/** The item names only the request, which knows its order. */
function OpenRequest({ group: { tenant }, item }: Props): ReactNode {
  async function open(): Promise<void> {
    const request = await call("GET /tenants/:tenant/order-requests/:id", {
      params: { tenant, id: item.ref },
    });
    location.hash = hrefOfSubject(tenant, request);
  }
  return (
    <Action onlyReads needs="orders" run={open}>
      {t("Open")}
    </Action>
  );
}

function CountShelf({ group: { tenant }, item }: Props): ReactNode {
  const sku = item.sku ?? "";
  const warehouse = item.ref.slice(0, -`/${sku}`.length);
  return (
    <FormDialog
      needs="stock"
      label={t("Count")}
      title={t("Count {sku} in {warehouse}", { sku, warehouse })}
      submit={t("Set stock")}
      run={async (entries) => {
        const onHand = entries.whole("onHand");
        const [verdict] = await writeAll("PATCH /tenants/:tenant/stock", { tenant }, [
          { sku, warehouse, onHand },
        ]);
        return t("{onHand, number} on hand in {warehouse}. {detail}", {
          onHand,
          warehouse,
          detail: verdict?.detail ?? "",
        }).trim();
      }}
    >
      <Input
        label={t("On hand")}
        name="onHand"
        inputMode="numeric"
        required
        wide
        hint={t(
          "With the units of open orders, also those that are packed and have not left. It goes to live listings at once.",
        )}
      />
    </FormDialog>
  );
}

/** By cause, what each of its rows offers. */
export const ROW_REMEDIES = new Map<string, (props: Props) => ReactNode>([
  ["source-failing", OpenSource],
  ["source-quiet", OpenSource],
  ["source-skipping", OpenSource],
  ["wild-rate", AcceptWildRate],
  ["new-offer", DecideNewOffer],
  ["ship-soon", OpenOrder],
  ["cancellation-requested", OpenOrder],
  ["request-refused", OpenRequest],
  ["request-waiting", OpenRequest],
  ["count-needed", CountShelf],
]);
