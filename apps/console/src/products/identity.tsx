// What a product is called, what it is made of, and which offers sell it.

import { useState, type ReactNode } from "react";

import { writeAll, type Explanation, type Seller } from "../api";
import { plural } from "../format";
import { sellerHref } from "../router";
import { FormDialog } from "../ui/actions";
import { Input } from "../ui/fields";

export interface ProductProps {
  readonly seller: Seller;
  readonly product: Explanation;
}

export function Rename({ seller, product: { sku } }: ProductProps): ReactNode {
  return (
    <FormDialog
      label="Rename"
      title={`Rename ${sku}`}
      submit="Rename product"
      run={async (entries) => {
        const newSku = entries.text("newSku");
        await writeAll("POST /tenants/:tenant/products/rename", { tenant: seller.id }, [{ sku, newSku }]);
        location.replace(sellerHref(seller.id, "products", newSku));
        return `${sku} is now ${newSku}.`;
      }}
    >
      <Input
        label="New SKU"
        name="newSku"
        required
        wide
        hint={`It keeps its stock, orders, listings and history, and nothing changes on a marketplace. Files and ERPs may go on using ${sku}.`}
      />
    </FormDialog>
  );
}

export function SetParts({ seller, product: { sku, parts } }: ProductProps): ReactNode {
  return (
    <FormDialog
      label={parts.length > 0 ? "Change parts" : "Make a bundle"}
      title={`Parts of ${sku}`}
      submit="Save parts"
      run={async (entries) => {
        const given = entries
          .texts("part")
          .flatMap((part, row) => (part ? [{ sku: part, quantity: entries.whole(`units-${row}`) }] : []));
        if (given.length + parts.length === 0) throw new Error("Give the SKU of a part.");
        await writeAll("PATCH /tenants/:tenant/bundles", { tenant: seller.id }, [{ sku, parts: given }]);
        return given.length > 0
          ? `${sku} is a bundle of ${plural(given.length, "part")}.`
          : `${sku} is a plain product again, and needs stock of its own.`;
      }}
    >
      <p className="wide quiet">
        A bundle has no stock of its own: it follows its scarcest part, and live listings do so at once. Clear
        a SKU to take that part out.
      </p>
      <PartFields parts={parts} />
    </FormDialog>
  );
}

function PartFields({ parts }: Pick<Explanation, "parts">): ReactNode {
  const [rows, setRows] = useState(parts.length + 1);
  return Array.from({ length: rows }, (_, row) => [
    <Input
      key={`part-${row}`}
      label={`SKU of part ${row + 1}`}
      name="part"
      defaultValue={parts[row]?.sku}
      onChange={() => setRows(Math.max(rows, row + 2))}
    />,
    <Input
      key={`units-${row}`}
      label={`Units of part ${row + 1}`}
      name={`units-${row}`}
      inputMode="numeric"
      defaultValue={parts[row]?.unitsPerItem ?? 1}
    />,
  ]);
}
