import type { ReactNode } from "react";

import { call } from "../api";
import { sellerHref } from "../router";
import { TimeZoneField } from "../settings/settings-page";
import { Form } from "../ui/actions";
import { Card, Page } from "../ui/basics";
import { Input, Select, SLUG_HINT } from "../ui/fields";

export function NewSellerPage(): ReactNode {
  return (
    <Page
      title="Add a seller"
      about="Its products and marketplaces come next. Nothing is sent to a marketplace before the last step."
    >
      <Card title="The seller">
        <Form
          submit="Add and continue"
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
          <Input label="Name" name="name" required />
          <Input label="ID" name="id" required hint={`${SLUG_HINT}. It cannot be changed.`} />
          <Select
            label="Currency"
            name="currency"
            required
            options={["", ...Intl.supportedValuesOf("currency")]}
            hint="Of its list prices. It cannot be changed."
          />
          <TimeZoneField current={Intl.DateTimeFormat().resolvedOptions().timeZone} />
        </Form>
      </Card>
    </Page>
  );
}
