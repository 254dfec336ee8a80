import { formatAmount } from "@shelfsync/domain";
import { Fragment, useState, type ReactNode } from "react";

import { useApi, type Item, type Seller } from "../api";
import { money } from "../format";
import { saveAccountRules } from "../preview/save-rules";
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
      title="Markup"
      about="A product takes the highest band that its list price reaches."
      actions={
        bands && (
          <DialogButton label="Edit bands" title={`Markup on ${account}`}>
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
      empty="There is no markup: the list price is used as it is."
      columns={{
        "From a list price of": (band) => money(band.fromMinor, currency),
        Markup: numeric((band) => `${band.percent}%`),
        Plus: numeric((band) => money(band.plusMinor, currency)),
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
      submit="Review changes"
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
                  label="From"
                  name={`from${at}`}
                  unit={currency}
                  defaultValue={formatAmount(row.fromMinor, currency)}
                />
                <Input label="Markup" name={`percent${at}`} unit="%" defaultValue={row.percent} />
                <Input
                  label="Plus"
                  name={`plus${at}`}
                  unit={currency}
                  defaultValue={formatAmount(row.plusMinor, currency)}
                />
                <button type="button" onClick={() => setRows(rows.with(at, null))}>
                  Remove
                </button>
              </Fragment>
            ),
        )}
      </div>
      <div>
        <button type="button" onClick={() => setRows([...rows, NEW_BAND])}>
          Add a band
        </button>
      </div>
    </Form>
  );
}
