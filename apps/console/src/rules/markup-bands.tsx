import { Fragment, useState, type ReactNode } from "react";

import { useApi, type Item, type Seller } from "../api";
import { money, percent } from "../format";
import { t } from "../language/text";
import { saveAccountRules } from "../preview/save-rules";
import { writeAmount, writeNumber } from "../typed-numbers";
import { DialogButton, Form } from "../ui/actions";
import { Card, Loaded } from "../ui/basics";
import { Input } from "../ui/fields";
import { numeric, Table } from "../ui/table";

type Band = Item<"GET /tenants/:tenant/accounts/:account/markup-bands">;
interface Props {
  readonly seller: Seller;
  readonly account: string;
}

const NEW_BAND = { fromMinor: 0, percent: 0, plusMinor: 0 };

export function MarkupBands({ seller, account }: Props): ReactNode {
  const ladder = useApi("GET /tenants/:tenant/accounts/:account/markup-bands", {
    params: { tenant: seller.id, account },
  });
  const bands = ladder.data?.items;
  return (
    <Card
      title={t("Markup")}
      about={t("A product takes the highest band that its list price reaches.")}
      actions={
        bands && (
          <DialogButton needs="prices" label={t("Edit bands")} title={t("Markup on {account}", { account })}>
            <BandsForm {...{ seller, account, bands }} />
          </DialogButton>
        )
      }
    >
      <Loaded query={ladder}>{({ items }) => <Bands bands={items} currency={seller.currency} />}</Loaded>
    </Card>
  );
}

function Bands({ bands, currency }: { bands: readonly Band[]; currency: string }): ReactNode {
  return (
    <Table
      rows={bands}
      empty={t("There is no markup: the list price is used as it is.")}
      columns={{
        [t("From a list price of")]: (band) => money(band.fromMinor, currency),
        [t("Markup")]: numeric((band) => percent(band.percent, 3)),
        [t("Plus")]: numeric((band) => money(band.plusMinor, currency)),
      }}
    />
  );
}

function BandsForm({
  seller: { id: tenant, currency },
  account,
  bands,
}: Props & { bands: readonly Band[] }): ReactNode {
  const [rows, setRows] = useState<readonly (Band | null)[]>(bands.length > 0 ? bands : [NEW_BAND]);
  return (
    <Form
      submit={t("Review changes")}
      run={(entries) => {
        const markupBands = rows.flatMap((row, at) =>
          row
            ? {
                fromMinor: entries.money(`from${at}`, currency),
                percent: entries.percent(`percent${at}`),
                plusMinor: entries.money(`plus${at}`, currency),
              }
            : [],
        );
        return saveAccountRules(tenant, account, { markupBands });
      }}
    >
      <div className="bands wide">
        {rows.map(
          (row, at) =>
            row && (
              <Fragment key={at}>
                <Input
                  label={t("From // an amount")}
                  name={`from${at}`}
                  unit={currency}
                  defaultValue={writeAmount(row.fromMinor, currency)}
                />
                <Input
                  label={t("Markup")}
                  name={`percent${at}`}
                  unit="%"
                  defaultValue={writeNumber(row.percent)}
                />
                <Input
                  label={t("Plus")}
                  name={`plus${at}`}
                  unit={currency}
                  defaultValue={writeAmount(row.plusMinor, currency)}
                />
                <button type="button" onClick={() => setRows(rows.with(at, null))}>
                  {t("Remove")}
                </button>
              </Fragment>
            ),
        )}
      </div>
      <div>
        <button type="button" onClick={() => setRows([...rows, NEW_BAND])}>
          {t("Add a band")}
        </button>
      </div>
    </Form>
  );
}
