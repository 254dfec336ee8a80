import type { ReactNode } from "react";

import { usePaged, writeAll, type Item } from "../api";
import { saveSellerRules } from "../preview/save-rules";
import { FormDialog } from "../ui/actions";
import { Card } from "../ui/basics";
import { Choice, Input, Radios } from "../ui/fields";
import { PagedTable, wide } from "../ui/table";

type Warehouse = Item<"GET /tenants/:tenant/warehouses">;
type Keeper = Warehouse["countKeptBy"];

const KEEPERS: Readonly<Record<Keeper, { label: string; hint: string }>> = {
  shelfsync: { label: "Shelfsync", hint: "It lowers the figure when an order ships." },
  "erp-gross": {
    label: "An ERP, with gross figures",
    hint: "They include the units of orders that have not shipped.",
  },
  "erp-net": {
    label: "An ERP, with net figures",
    hint: "The orders that it has booked are already taken off.",
  },
};

export function Warehouses({ tenant }: { tenant: string }): ReactNode {
  const list = usePaged("GET /tenants/:tenant/warehouses", { params: { tenant } });
  return (
    <Card title="Warehouses" actions={<Editor tenant={tenant} />}>
      <PagedTable
        list={list}
        keyOf={({ id }) => id}
        empty="There are no warehouses."
        columns={{
          Name: ({ id }) => id,
          "The count is kept by": wide((row) => KEEPERS[row.countKeptBy].label),
          Actions: (row) => <Editor tenant={tenant} saved={row} />,
        }}
      />
    </Card>
  );
}

function Editor({ tenant, saved }: { tenant: string; saved?: Warehouse }): ReactNode {
  return (
    <FormDialog
      label={saved ? "Edit" : "Add a warehouse"}
      title={saved && `Who keeps the count of ${saved.id}?`}
      submit={saved ? "Review changes" : "Save"}
      run={async (entries) => {
        if (saved) {
          const settings = {
            countKeptBy: entries.text("keeper"),
            assumeBookedAfterSeconds: entries.optionalWhole("booked") ?? null,
            keptOffSale: entries.has("keptOffSale"),
          };
          return saveSellerRules(tenant, { warehouses: { [saved.id]: settings } });
        }
        await writeAll("PATCH /tenants/:tenant/warehouses", { tenant }, [{ id: entries.text("id") }]);
        return "Saved.";
      }}
    >
      {saved ? (
        <>
          <Radios name="keeper" options={KEEPERS} initial={saved.countKeptBy} />
          <Input
            label="Assume booked after, in seconds"
            name="booked"
            inputMode="numeric"
            defaultValue={saved.assumeBookedAfterSeconds ?? ""}
            hint="For an ERP that cannot acknowledge orders. Too short a time puts sold units on sale."
            wide
          />
          <Choice
            name="keptOffSale"
            defaultChecked={saved.keptOffSale}
            label="It feeds no marketplace on purpose"
            hint="The inbox then does not report its stock."
          />
        </>
      ) : (
        <Input label="Name" name="id" required wide />
      )}
    </FormDialog>
  );
}
