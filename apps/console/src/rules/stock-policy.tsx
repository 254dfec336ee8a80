import type { ReactNode } from "react";

import type { Seller } from "../api";
import { saveSellerRules } from "../preview/save-rules";
import { Form } from "../ui/actions";
import { Card } from "../ui/basics";
import { Input, Radios } from "../ui/fields";

const POLICIES = {
  split: {
    label: "Split scarce stock",
    hint: "Each account gets a share of the last units, so fewer are oversold.",
  },
  mirror: { label: "Mirror all stock", hint: "Every account shows every unit, so no sale is missed." },
};

export function StockPolicy({ seller: { id, stockPolicy, splitSafety } }: { seller: Seller }): ReactNode {
  return (
    <Card title="Stock policy" about="The review replays the seller's orders, and recommends a setting.">
      <Form
        key={`${stockPolicy}/${splitSafety}`}
        submit="Review changes"
        run={(entries) =>
          saveSellerRules(id, { stockPolicy: entries.text("policy"), splitSafety: entries.whole("safety") })
        }
      >
        <Radios name="policy" options={POLICIES} initial={stockPolicy} />
        <Input
          label="Safety of the split"
          name="safety"
          inputMode="numeric"
          defaultValue={splitSafety}
          hint="From 0 to 100. A higher one oversells less, and misses more sales."
        />
      </Form>
    </Card>
  );
}
