import type { ReactNode } from "react";

import { usePaged, writeAll, type Item } from "../api";
import { t } from "../language/text";
import { saveSellerRules } from "../preview/save-rules";
import { FormDialog } from "../ui/actions";
import { Card } from "../ui/basics";
import { Choice, Input, Radios } from "../ui/fields";
import { PagedTable, wide } from "../ui/table";

type Warehouse = Item<"GET /tenants/:tenant/warehouses">;
type Keeper = Warehouse["countKeptBy"];

const KEEPERS: Readonly<Record<Keeper, { label: string; hint: string }>> = {
  shelfsync: { label: "Shelfsync", hint: t("It lowers the figure when an order ships.") },
  "erp-gross": {
    label: t("An ERP, with gross figures"),
    hint: t("They include the units of orders that have not shipped."),
  },
  "erp-net": {
    label: t("An ERP, with net figures"),
    hint: t("The orders that it has booked are already taken off."),
  },
};

export function Warehouses({ tenant }: { tenant: string }): ReactNode {
  const list = usePaged("GET /tenants/:tenant/warehouses", { params: { tenant } });
  return (
    <Card title={t("Warehouses")} actions={<Editor tenant={tenant} />}>
      <PagedTable
        list={list}
        keyOf={({ id }) => id}
        empty={t("There are no warehouses.")}
        columns={{
          [t("Name")]: ({ id }) => id,
          [t("The count is kept by")]: wide((row) => KEEPERS[row.countKeptBy].label),
          Actions: (row) => <Editor tenant={tenant} saved={row} />,
        }}
      />
    </Card>
  );
}

function Editor({ tenant, saved }: { tenant: string; saved?: Warehouse }): ReactNode {
  return (
    <FormDialog
      label={saved ? t("Edit") : t("Add a warehouse")}
      title={saved && t("Who keeps the count of {id}?", { id: saved.id })}
      submit={saved ? t("Review changes") : t("Save")}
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
        return t("Saved.");
      }}
    >
      {saved ? (
        <>
          <Radios name="keeper" options={KEEPERS} initial={saved.countKeptBy} />
          <Input
            label={t("Assume booked after, in seconds")}
            name="booked"
            inputMode="numeric"
            defaultValue={saved.assumeBookedAfterSeconds ?? ""}
            hint={t("For an ERP that cannot acknowledge orders. Too short a time puts sold units on sale.")}
            wide
          />
          <Choice
            name="keptOffSale"
            defaultChecked={saved.keptOffSale}
            label={t("It feeds no marketplace on purpose")}
            hint={t("The inbox then does not report its stock.")}
          />
        </>
      ) : (
        <Input label={t("Name")} name="id" required wide />
      )}
    </FormDialog>
  );
}
