import type { ReactNode } from "react";

import { usePaged, writeAll, type Seller } from "../api";
import { dateTime } from "../format";
import { t } from "../language/text";
import { writeNumber } from "../typed-numbers";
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
      title={t("Exchange rates")}
      about={t(
        "The latest one that has started applies. Without one, prices in that currency are held. The seller's own outranks a bank's until it ends or is deleted.",
      )}
      actions={
        <FormDialog
          needs="prices"
          label={t("Add a rate")}
          submit={t("Review")}
          run={async (entries) => {
            const until = entries.text("until");
            const rate = {
              fromCurrency: seller.currency,
              toCurrency: entries.text("to"),
              rate: entries.rate("rate"),
              validUntil: until ? new Date(until).toISOString() : null,
            };
            await confirm({
              title: t("Use this rate from now?"),
              yes: t("Use this rate"),
              body: (
                <p>
                  <strong>
                    1 {rate.fromCurrency} = {writeNumber(rate.rate)} {rate.toCurrency}.
                  </strong>{" "}
                  {t("Every live price in {currency} follows, unless a guard holds it.", {
                    currency: rate.toCurrency,
                  })}
                </p>
              ),
            });
            const validFrom = new Date().toISOString();
            await writeAll("PATCH /tenants/:tenant/exchange-rates", params, [{ ...rate, validFrom }]);
            return t("Saved.");
          }}
        >
          <Input
            label={t("1 {currency} is", { currency: seller.currency })}
            name="rate"
            inputMode="decimal"
            required
          />
          <Select
            label={t("Currency")}
            name="to"
            required
            options={["", ...Intl.supportedValuesOf("currency")]}
          />
          <Input
            label={t("Valid until")}
            name="until"
            type="datetime-local"
            hint={t("Optional, in your own time zone")}
          />
        </FormDialog>
      }
    >
      <PagedTable
        list={list}
        empty={t("There are no rates.")}
        columns={{
          [t("Rate")]: wide((row) => (
            <TwoLines under={row.doubt}>
              1 {row.fromCurrency} = {writeNumber(row.rate)} {row.toCurrency}{" "}
              {row.doubt && <Badge tone="bad">{t("Not used")}</Badge>}
            </TwoLines>
          )),
          [t("By")]: (row) => (row.source ? t("Source {id}", { id: row.source }) : t("The seller")),
          [t("From // a date")]: (row) => dateTime(row.validFrom),
          [t("Until")]: (row) => (row.validUntil ? dateTime(row.validUntil) : t("The next rate")),
          Actions: ({ fromCurrency, toCurrency, validFrom, source }) =>
            !source && (
              <Action
                needs="prices"
                ask={{
                  title: t("Delete this rate?"),
                  yes: t("Delete the rate"),
                  danger: true,
                  body: t(
                    "Live prices in {toCurrency} follow the rate before it, or a bank's after its source next runs. With neither, they are held.",
                    { toCurrency },
                  ),
                }}
                run={async () => {
                  await writeAll("POST /tenants/:tenant/exchange-rates/delete", params, [
                    { fromCurrency, toCurrency, validFrom },
                  ]);
                  return t("The rate is deleted.");
                }}
              >
                {t("Delete")}
              </Action>
            ),
        }}
      />
    </Card>
  );
}
