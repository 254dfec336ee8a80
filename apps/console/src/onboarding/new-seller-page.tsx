import type { ReactNode } from "react";

import { call } from "../api";
import { t } from "../language/text";
import { sellerHref } from "../router";
import { TimeZoneField } from "../settings/settings-page";
import { Form } from "../ui/actions";
import { Card, Page } from "../ui/basics";
import { Input, Select, SLUG_HINT } from "../ui/fields";

export function NewSellerPage(): ReactNode {
  return (
    <Page
      title={t("Add a seller")}
      about={t(
        "Its products and marketplaces come next. Nothing is sent to a marketplace before the last step.",
      )}
    >
      <Card title={t("The seller")}>
        <Form
          submit={t("Add and continue")}
          run={async (entries) => {
            const { id } = await call("POST /tenants", {
              body: {
                id: entries.text("id"),
                name: entries.text("name"),
                currency: entries.text("currency"),
                timeZone: entries.text("timeZone"),
              },
            });
            location.hash = sellerHref(id, "onboarding");
          }}
        >
          <Input label={t("Name")} name="name" required />
          <Input
            label={t("ID")}
            name="id"
            required
            hint={t("{slugHint}. It cannot be changed.", { slugHint: SLUG_HINT })}
          />
          <Select
            label={t("Currency")}
            name="currency"
            required
            options={["", ...Intl.supportedValuesOf("currency")]}
            hint={t("Of its list prices. It cannot be changed.")}
          />
          <TimeZoneField current={Intl.DateTimeFormat().resolvedOptions().timeZone} />
        </Form>
      </Card>
    </Page>
  );
}
