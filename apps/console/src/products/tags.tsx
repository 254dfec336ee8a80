import { uniq } from "es-toolkit";
import type { ReactNode } from "react";

import { useApi, writeAll, type Seller } from "../api";
import { FormDialog } from "../ui/actions";
import { Badge } from "../ui/basics";
import { TextArea } from "../ui/fields";

/** Tags belong to the catalog and not to a rules file, so there is no plan to show. */
export function Tags({ seller, sku }: { seller: Seller; sku: string }): ReactNode {
  const params = { tenant: seller.id };
  const product = useApi("GET /tenants/:tenant/products", { params, query: { sku } }).data?.items[0];
  if (!product) return null;
  return (
    <div className="row" role="group" aria-label="Tags">
      {product.brand && <span className="quiet">{`Brand: ${product.brand}`}</span>}
      {product.tags.length === 0 && <span className="quiet">This product has no tags.</span>}
      {product.tags.map((tag) => (
        <Badge key={tag} tone="info">
          {tag}
        </Badge>
      ))}
      <FormDialog
        label="Edit tags"
        title={`Tags of ${sku}`}
        submit="Save tags"
        run={async (entries) => {
          const typed = entries.lines("tags").flatMap((line) => line.split(","));
          const tags = uniq(typed.map((tag) => tag.trim()).filter(Boolean));
          if (tags.join() === product.tags.join()) return "Nothing was changed.";
          await writeAll("PATCH /tenants/:tenant/products", params, [{ sku, tags }]);
          return "Saved.";
        }}
      >
        <TextArea
          label="Tags"
          name="tags"
          defaultValue={product.tags.join("\n")}
          hint="Write one on each line. If a tag has a rule, live listings follow it at once, unless a guard holds the price."
        />
      </FormDialog>
    </div>
  );
}
