import { useState, type KeyboardEvent, type ReactNode } from "react";

import { t } from "../language/text";
import { sendRequests } from "../orders/requests";
import { Form } from "../ui/actions";
import { Notice } from "../ui/basics";
import type { Entries } from "../ui/entries";
import { Choice, Input, TextArea } from "../ui/fields";
import { Declined } from "../ui/overlays";
import { AddressSheet, useAddresses } from "./addresses";
import { OrderSummary } from "./order-summary";
import { Picks } from "./rows";
import { fieldOf, lineName, openLines, shipItemOf } from "./ship-item";
import { canShip, refusalOf, takesMarkingCodes, type Order } from "./standing";

const GROUP_SEPARATOR = "\x1d";

const takesTracking = ({ deliveredBy }: Order): boolean => deliveredBy !== "marketplace";

export function ShipForm({
  tenant,
  orders: chosen,
}: {
  tenant: string;
  orders: readonly Order[];
}): ReactNode {
  const [shippable] = useState(() => chosen.filter(canShip));
  const [hiding] = useState(() => shippable.filter(({ hidesAddress }) => hidesAddress));
  const [left, setLeft] = useState(shippable);
  const addresses = useAddresses(tenant, hiding);
  const orders = left.filter((order) => !addresses.some((each) => each.order === order && each.failure));
  const asked = orders.filter(
    (order) => takesTracking(order) || takesMarkingCodes(order) || shippable.length === 1,
  );

  async function ship(entries: Entries): Promise<void> {
    if (addresses.length < hiding.length) throw new Error(t("The addresses are still being fetched."));
    if (orders.length === 0) throw new Error(t("No order is left to ship."));
    const items = orders.map((order) => shipItemOf(order, entries));
    const rejected = await sendRequests("POST /tenants/:tenant/orders/ship", tenant, items);
    if (rejected.length === 0) return;
    // The form stays for those, with what was typed for them.
    setLeft(orders.filter((_order, index) => rejected.includes(index)));
    throw new Declined();
  }

  return (
    <Form submit={t("Ship {n, plural, one {# order} other {# orders}}", { n: orders.length })} run={ship}>
      {shippable.length < chosen.length && (
        <Notice tone="warn">
          {t("Left out, as not to be packed: {n, plural, one {# order} other {# orders}}.", {
            n: chosen.length - shippable.length,
          })}
        </Notice>
      )}
      {hiding.length > 0 && (
        <div className="wide stack">
          <Notice tone="warn">
            {t(
              "The marketplace hides the address once an order is shipped, and Shelfsync keeps none. An order whose address cannot be fetched is left out.",
            )}
          </Notice>
          <AddressSheet fetched={addresses} wanted={hiding.length} />
          {addresses.length === hiding.length && addresses.some(({ address }) => address) && (
            <Choice label={t("I have printed or copied every address")} required />
          )}
        </div>
      )}
      {orders.filter(takesTracking).length > 1 && (
        <Input
          label={t("Carrier for all")}
          name="carrier"
          hint={t("Unless an order names its own")}
          {...SCANNABLE}
        />
      )}
      {asked.map((order) => (
        <Parcel key={order.key} order={order} mayBePart={shippable.length === 1} />
      ))}
      {asked.length < orders.length && (
        <OrderSummary orders={orders.filter((order) => !asked.includes(order))} />
      )}
    </Form>
  );
}

/** Enter goes to the next field, so that tracking numbers can be scanned one after another. */
function toNextField(event: KeyboardEvent<HTMLInputElement>): void {
  if (event.key !== "Enter") return;
  event.preventDefault();
  const { form, dataset, value } = event.currentTarget;
  const fields = [...(form?.querySelectorAll<HTMLElement>("[data-scans]") ?? [])];
  const later = fields.slice(fields.indexOf(event.currentTarget) + 1);
  const isTracking = dataset.scans === "tracking";
  if (isTracking && !value) return;
  later.find((field) => !isTracking || field.dataset.scans !== "text")?.focus();
}
const SCANNABLE = { "data-scans": "text", maxLength: 100, onKeyDown: toNextField };

/** A scanner types the separator inside a GS1 code as Ctrl+], which a browser drops. */
function keepSeparator(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (!event.ctrlKey || event.code !== "BracketRight") return;
  event.preventDefault();
  const area = event.currentTarget;
  area.setRangeText(GROUP_SEPARATOR, area.selectionStart, area.selectionEnd, "end");
}

function Parcel({ order, mayBePart }: { order: Order; mayBePart: boolean }): ReactNode {
  const lines = openLines(order);
  const refusal = refusalOf(order);
  const [isPart, setPart] = useState(false);
  return (
    <fieldset className="wide fields parcel" aria-label={t("Order {orderId}", { orderId: order.orderId })}>
      <div className="wide">
        <h3>
          {order.orderId} <small>{order.account}</small>
        </h3>
        <Picks order={order} />
      </div>
      {refusal && (
        <Notice tone="warn">{t("Refused last time: {message}", { message: refusal.message ?? "" })}</Notice>
      )}
      {takesTracking(order) && (
        <>
          <Input label={t("Carrier")} name={fieldOf(order, "carrier")} {...SCANNABLE} />
          <Input
            label={t("Tracking number")}
            name={fieldOf(order, "tracking")}
            {...SCANNABLE}
            data-scans="tracking"
          />
        </>
      )}
      {takesMarkingCodes(order) &&
        lines.map((line) => (
          <TextArea
            key={line.lineId}
            label={t("Marking codes of {line}", { line: lineName(line) })}
            name={fieldOf(order, "codes", line.lineId)}
            hint={t("Scan each unit that has one, with a Latin keyboard layout.")}
            rows={Math.min(line.openQuantity + 1, 5)}
            data-scans="codes"
            onKeyDown={keepSeparator}
          />
        ))}
      {mayBePart && (lines.length > 1 || lines.some((line) => line.openQuantity > 1)) && (
        <Choice
          label={t("Ship only a part")}
          name={fieldOf(order, "part")}
          onChange={({ target }) => setPart(target.checked)}
        />
      )}
      {isPart && (
        <>
          {lines.map((line) => (
            <Input
              key={line.lineId}
              label={t("Units of {line}", { line: lineName(line) })}
              name={fieldOf(order, "units", line.lineId)}
              inputMode="numeric"
              defaultValue={line.openQuantity}
              unit={t("of {openQuantity}", { openQuantity: line.openQuantity })}
              {...SCANNABLE}
            />
          ))}
          <Input
            label={t("Parcel")}
            name={fieldOf(order, "parcel")}
            hint={t("Any name, if an earlier part had the same units and tracking number")}
            {...SCANNABLE}
          />
        </>
      )}
    </fieldset>
  );
}
