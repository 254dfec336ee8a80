import { ApiError } from "@shelfsync/client";
import { useEffect, useRef, useState, type ReactNode } from "react";

import { call, useApi, useMe, type Seller } from "../api";
import { plural } from "../format";
import { Action, Form } from "../ui/actions";
import { Card, Loaded, Notice } from "../ui/basics";
import type { Entries } from "../ui/entries";
import { Input, Select } from "../ui/fields";
import type { Preview } from "./changes";
import { FilePreview, RowErrors } from "./preview";
import { ReadingFields, readingOf, withFieldNames } from "./reading";

const PROGRESS_MS = 500;

type Stage =
  | { readonly is: "refused"; readonly errors: NonNullable<ApiError["problem"]["errors"]> }
  | { readonly is: "checked"; readonly preview: Preview; readonly start: () => Promise<void> }
  | { readonly is: "started"; readonly id: string };

export function FileImport({ seller }: { seller: Seller }): ReactNode {
  const params = { tenant: seller.id };
  const profiles =
    useApi("GET /tenants/:tenant/import-profiles", { params, query: { limit: 1000 } }, false).data?.items ??
    [];
  const [stage, setStage] = useState<Stage>();
  const outcome = useRef<HTMLDivElement>(null);
  useEffect(() => {
    outcome.current?.scrollIntoView({ block: "nearest" });
  }, [stage]);

  async function check(entries: Entries): Promise<void> {
    setStage(undefined);
    const { columns, ...reading } = readingOf(entries);
    const countedAt = entries.text("countedAt")
      ? new Date(entries.text("countedAt")).toISOString()
      : undefined;
    const query = {
      ...reading,
      columns: JSON.stringify(columns),
      countedAt,
      profile: entries.text("profile") || undefined,
    };
    const body = await entries.file("file");
    try {
      const preview = await call("POST /tenants/:tenant/imports/preview", { params, query, body });
      const start = async (): Promise<void> => {
        const { id } = await call("POST /tenants/:tenant/imports", {
          params,
          query: { ...query, fileName: body.name },
          body,
        });
        setStage({ is: "started", id });
      };
      setStage({ is: "checked", preview, start });
    } catch (error) {
      const errors = error instanceof ApiError && error.status !== 400 ? error.problem.errors : undefined;
      if (!errors?.length) throw new Error(withFieldNames((error as Error).message), { cause: error });
      setStage({ is: "refused", errors });
    }
  }

  if (!useMe().canWrite) return null;
  return (
    <>
      <div onChange={() => setStage(undefined)}>
        <Card
          title="Import a file"
          about="CSV, Excel, YML or CommerceML, as the seller saved it. Nothing is written until you have seen the preview."
        >
          <Form submit="Preview" run={check}>
            <Input
              label="File"
              name="file"
              type="file"
              accept=".csv,.tsv,.txt,.xlsx,.xls,.xml,.yml"
              required
              wide
            />
            {profiles.length > 0 && (
              <Select
                label="Profile"
                name="profile"
                options={[["", "None"], ...profiles.map(({ id }) => id)]}
              />
            )}
            <details className="wide">
              <summary>How to read it</summary>
              <div className="fields">
                <Input
                  label="Stock counted at"
                  name="countedAt"
                  type="datetime-local"
                  hint="Needed where an ERP keeps the count"
                />
                <ReadingFields />
              </div>
            </details>
          </Form>
        </Card>
      </div>
      {stage && (
        <div ref={outcome}>
          {stage.is === "refused" && (
            <Card
              title="The file has errors"
              about="Nothing was written. Correct it, or change how it is read, and preview it again."
            >
              <RowErrors errors={stage.errors} />
            </Card>
          )}
          {stage.is === "checked" && (
            <Card
              title="Preview"
              about="A blank cell leaves its value as it is. Live listings follow the import at once."
              actions={
                <Action variant="primary" run={stage.start}>
                  Import {plural(stage.preview.products, "product")}
                </Action>
              }
            >
              <FilePreview preview={stage.preview} />
            </Card>
          )}
          {stage.is === "started" && <Progress tenant={seller.id} id={stage.id} />}
        </div>
      )}
    </>
  );
}

function Progress({ tenant, id }: { tenant: string; id: string }): ReactNode {
  const record = useApi(
    "GET /tenants/:tenant/imports/:import",
    { params: { tenant, import: id } },
    (reply) => reply?.status === "running" && PROGRESS_MS,
  );
  return (
    <Loaded query={record}>
      {({ status, products, savedProducts, message, notices }) => {
        if (status === "done")
          return (
            <>
              <Notice tone="good">Imported {plural(products, "product")}.</Notice>
              {notices.length > 0 && <Notice tone="warn">{notices.map(withFieldNames).join("\n")}</Notice>}
            </>
          );
        if (status !== "running") return <Notice tone="bad">{message}</Notice>;
        return (
          <label>
            Importing. You may leave this page.
            <progress max={products} value={savedProducts} />
          </label>
        );
      }}
    </Loaded>
  );
}
