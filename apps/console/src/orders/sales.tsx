// Sales that no marketplace reports, such as those of the seller's own shop.

import { range } from "es-toolkit";
import { useState, type ReactNode } from "react";

import { useWarehouses, writeAll, type Item, type Seller } from "../api";
import { t } from "../language/text";
import { DialogButton, Form, FormDialog } from "../ui/actions";
import type { Entries } from "../ui/entries";
import { Input, Select, SLUG_HINT } from "../ui/fields";
import { inform } from "../ui/overlays";

export function EnterSale({ seller }: { seller: Seller }): ReactNode {
  return (
    <DialogButton needs="orders" label={t("Enter a sale")} title={t("A sale from elsewhere")}>
      <SaleForm seller={seller} />
    </DialogButton>
  );
}

function SaleForm({ seller: { id: tenant, currency } }: { seller: Seller }): ReactNode {
  const warehouses = useWarehouses(tenant).data?.items ?? [];
  const [lineCount, setLineCount] = useState(1);
  const numbers = range(1, lineCount + 1);
  async function enter(entries: Entries): Promise<string | undefined> {
    const orderId = entries.text("orderId");
    const lines = numbers
      .filter((number) => entries.text(`sku${number}`))
      .map((number) => ({
        sku: entries.text(`sku${number}`),
        quantity: entries.whole(`units${number}`),
        unitPriceMinor: entries.text(`price${number}`)
          ? entries.money(`price${number}`, currency)
          : undefined,
      }));
    const sale = {
      channel: entries.text("channel"),
      orderId,
      lines,
      warehouse: entries.text("warehouse") || undefined,
    };
    const [verdict] = await writeAll("POST /tenants/:tenant/orders", { tenant }, [sale]);
    if (!verdict?.detail) return t("Order {orderId} is reserved, and waits under To ship.", { orderId });
    inform(t("Order {orderId}", { orderId }), <p>{verdict.detail}</p>);
    return undefined;
  }
  return (
    <Form submit={t("Reserve it")} run={enter}>
      <Input label={t("Channel")} name="channel" required defaultValue="shop" hint={SLUG_HINT} />
      <Input
        label={t("Order number")}
        name="orderId"
        required
        hint={t("Your own. A repeat changes nothing.")}
      />
      {numbers.map((number) => (
        <div key={number} className="wide bands">
          <Input label={t("SKU {number}", { number })} name={`sku${number}`} required={number === 1} />
          <Input
            label={t("Units {number}", { number })}
            name={`units${number}`}
            inputMode="numeric"
            defaultValue={1}
          />
          <Input
            label={t("Unit price {number}", { number })}
            name={`price${number}`}
            inputMode="decimal"
            placeholder={t("None")}
            unit={currency}
          />
        </div>
      ))}
      <div className="wide">
        <button type="button" onClick={() => setLineCount(lineCount + 1)}>
          {t("Add a line")}
        </button>
      </div>
      {warehouses.length > 1 && (
        <Select
          label={t("Warehouse")}
          name="warehouse"
          options={[["", t("Any that is on sale")], ...warehouses.map(({ id }) => id)]}
        />
      )}
    </Form>
  );
}

export function EnterReturn({
  tenant,
  order,
}: {
  tenant: string;
  order: Item<"GET /tenants/:tenant/orders">;
}): ReactNode {
  const { account, orderId } = order;
  const shipped = order.lines.filter((line) => line.shippedQuantity > 0);
  if (shipped.length === 0) return null;
  return (
    <FormDialog
      needs="orders"
      label={t("Return")}
      title={t("A return of order {orderId}", { orderId })}
      submit={t("Enter the return")}
      run={async (entries) => {
        const returned = {
          returnId: entries.text("id"),
          lineId: entries.text("line"),
          quantity: entries.whole("units"),
        };
        const [verdict] = await writeAll("POST /tenants/:tenant/returns", { tenant }, [
          { account, orderId, ...returned },
        ]);
        return verdict?.detail ?? t("It waits under Returns, and moves no stock until it is inspected.");
      }}
    >
      <Select
        label={t("Product")}
        name="line"
        options={shipped.map((line) => [
          line.lineId,
          t("{sku} ({shippedQuantity} shipped)", {
            sku: line.sku ?? line.offerId,
            shippedQuantity: line.shippedQuantity,
          }),
        ])}
      />
      <Input label={t("Units")} name="units" inputMode="numeric" required defaultValue={1} />
      <Input label={t("Return number")} name="id" required hint={t("Your own. A repeat changes nothing.")} />
    </FormDialog>
  );
}
