import type { ReactNode } from "react";

import { usePaged, writeAll, type Seller } from "../api";
import { dateTime } from "../format";
import { Action, FormDialog } from "../ui/actions";
import { Badge, Card, TwoLines } from "../ui/basics";
import { Input, Select } from "../ui/fields";
import { confirm } from "../ui/overlays";
import { PagedTable, wide } from "../ui/table";

export function ExchangeRates({ seller }: { seller: Seller }): ReactNode {
  const params = { tenant: seller.id };
  const list = usePaged("GET /tenants/:tenant/exchange-rates", { params });
  return (
    <Card
      title="Exchange rates"
      about="The latest one that has started applies. Without one, prices in that currency are held. The seller's own outranks a bank's until it ends or is deleted."
      actions={
        <FormDialog
          label="Add a rate"
          submit="Review"
          run={async (entries) => {
            const until = entries.text("until");
            const rate = {
              fromCurrency: seller.currency,
              toCurrency: entries.text("to"),
              rate: entries.rate("rate"),
              validUntil: until ? new Date(until).toISOString() : null,
            };
            await confirm({
              title: "Use this rate from now?",
              yes: "Use this rate",
              body: (
                <p>
                  <strong>
                    1 {rate.fromCurrency} = {rate.rate} {rate.toCurrency}.
                  </strong>{" "}
                  Every live price in {rate.toCurrency} follows, unless a guard holds it.
                </p>
              ),
            });
            const validFrom = new Date().toISOString();
            await writeAll("PATCH /tenants/:tenant/exchange-rates", params, [{ ...rate, validFrom }]);
            return "Saved.";
          }}
        >
          <Input label={`1 ${seller.currency} is`} name="rate" inputMode="decimal" required />
          <Select label="Currency" name="to" required options={["", ...Intl.supportedValuesOf("currency")]} />
          <Input
            label="Valid until"
            name="until"
            type="datetime-local"
            hint="Optional, in your own time zone"
          />
        </FormDialog>
      }
    >
      <PagedTable
        list={list}
        empty="There are no rates."
        columns={{
          Rate: wide((row) => (
            <TwoLines under={row.doubt}>
              1 {row.fromCurrency} = {row.rate} {row.toCurrency}{" "}
              {row.doubt && <Badge tone="bad">Not used</Badge>}
            </TwoLines>
          )),
          By: (row) => (row.source ? `Source ${row.source}` : "The seller"),
          From: (row) => dateTime(row.validFrom),
          Until: (row) => (row.validUntil ? dateTime(row.validUntil) : "The next rate"),
          Actions: ({ fromCurrency, toCurrency, validFrom, source }) =>
            !source && (
              <Action
                ask={{
                  title: "Delete this rate?",
                  yes: "Delete the rate",
                  danger: true,
                  body: `Live prices in ${toCurrency} follow the rate before it, or a bank's after its source next runs. With neither, they are held.`,
                }}
                run={async () => {
                  await writeAll("POST /tenants/:tenant/exchange-rates/delete", params, [
                    { fromCurrency, toCurrency, validFrom },
                  ]);
                  return "The rate is deleted.";
                }}
              >
                Delete
              </Action>
            ),
        }}
      />
    </Card>
  );
}
