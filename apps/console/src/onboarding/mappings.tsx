import type { ReactNode } from "react";

import { useApi, useWarehouses } from "../api";
import { t } from "../language/text";
import { marketplaceName } from "../marketplaces";
import { saveAccountRules } from "../preview/save-rules";
import { Form } from "../ui/actions";
import { Card, Loaded } from "../ui/basics";
import type { Entries } from "../ui/entries";
import { Select } from "../ui/fields";
import type { StepProps } from "./step";

export function Mappings({ params, account }: StepProps): ReactNode {
  const warehouses = useWarehouses(params.tenant);
  const locations = useApi("GET /tenants/:tenant/accounts/:account/locations", { params }, false);
  const mappings = useApi("GET /tenants/:tenant/accounts/:account/warehouse-mappings", { params }, false);
  const names = warehouses.data?.items.map(({ id }) => id) ?? [];
  const saved = mappings.data?.items ?? [];
  const savedFor = (name: string): (typeof saved)[number] | undefined =>
    saved.find(({ warehouse }) => warehouse === name);

  function save(entries: Entries): Promise<void> {
    const items = names
      .map((warehouse, at) => ({
        warehouse,
        location: entries.text(`location${at}`),
        priority: savedFor(warehouse)?.priority,
      }))
      .filter(({ location }) => location);
    return saveAccountRules(params.tenant, params.account, { mappings: items });
  }

  const form = ({ items }: NonNullable<typeof locations.data>): ReactNode => (
    <Form key={JSON.stringify(saved)} submit={t("Review mappings")} run={save}>
      {names.map((warehouse, at) => (
        <Select
          key={warehouse}
          label={t("{warehouse} feeds", { warehouse })}
          name={`location${at}`}
          defaultValue={savedFor(warehouse)?.location}
          options={[
            ["", t("Nothing on this account")],
            ...items.map(({ id, name }) => [id, `${name} (${id})`] as const),
          ]}
        />
      ))}
    </Form>
  );
  return (
    <Card
      title={t("Map warehouses")}
      about={t(
        "Choose the location on {marketplace} that each of the seller's warehouses feeds. Several may feed one. On a live account, a location that is no longer fed is set to zero.",
        { marketplace: marketplaceName(account.marketplace) },
      )}
    >
      <Loaded query={warehouses}>
        {() => <Loaded query={mappings}>{() => <Loaded query={locations}>{form}</Loaded>}</Loaded>}
      </Loaded>
    </Card>
  );
}
