import type { ReactNode } from "react";

import type { Seller } from "../api";
import { t } from "../language/text";
import { saveSellerRules } from "../preview/save-rules";
import { Form } from "../ui/actions";
import { Card } from "../ui/basics";
import { Input, Radios } from "../ui/fields";

const POLICIES = {
  split: {
    label: t("Split scarce stock"),
    hint: t("Each account gets a share of the last units, so fewer are oversold."),
  },
  mirror: { label: t("Mirror all stock"), hint: t("Every account shows every unit, so no sale is missed.") },
};

export function StockPolicy({ seller: { id, stockPolicy, splitSafety } }: { seller: Seller }): ReactNode {
  return (
    <Card
      title={t("Stock policy")}
      about={t("The review replays the seller's orders, and recommends a setting.")}
    >
      <Form
        key={`${stockPolicy}/${splitSafety}`}
        submit={t("Review changes")}
        run={(entries) =>
          saveSellerRules(id, { stockPolicy: entries.text("policy"), splitSafety: entries.whole("safety") })
        }
      >
        <Radios name="policy" options={POLICIES} initial={stockPolicy} />
        <Input
          label={t("Safety of the split")}
          name="safety"
          inputMode="numeric"
          defaultValue={splitSafety}
          hint={t("From 0 to 100. A higher one oversells less, and misses more sales.")}
        />
      </Form>
    </Card>
  );
}
