import { ApiError } from "@shelfsync/client";
import { useEffect, useRef, useState, type ReactNode } from "react";

import { call, useApi, useMe, type Seller } from "../api";
import { t } from "../language/text";
import { Action, Form } from "../ui/actions";
import { Card, Loaded, Notice } from "../ui/basics";
import type { Entries } from "../ui/entries";
import { Input, Select } from "../ui/fields";
import type { Preview } from "./changes";
import { FilePreview, RowErrors } from "./preview";
import { ReadingFields, readingOf, withFieldNames } from "./reading";

const PROGRESS_MS = 500;
/** The API asks for the permission of each column that the file has. */
const IMPORTING = { oneOf: ["stock", "prices", "content"] } as const;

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

  if (!useMe().may(IMPORTING)) return null;
  return (
    <>
      <div onChange={() => setStage(undefined)}>
        <Card
          title={t("Import a file")}
          about={t(
            "CSV, Excel, YML or CommerceML, as the seller saved it. Nothing is written until you have seen the preview.",
          )}
        >
          <Form needs={IMPORTING} submit={t("Preview")} run={check}>
            <Input
              label={t("File")}
              name="file"
              type="file"
              accept=".csv,.tsv,.txt,.xlsx,.xls,.xml,.yml"
              required
              wide
            />
            {profiles.length > 0 && (
              <Select
                label={t("Profile")}
                name="profile"
                options={[["", t("None")], ...profiles.map(({ id }) => id)]}
              />
            )}
            <details className="wide">
              <summary>{t("How to read it")}</summary>
              <div className="fields">
                <Input
                  label={t("Stock counted at")}
                  name="countedAt"
                  type="datetime-local"
                  hint={t("Needed where an ERP keeps the count")}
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
              title={t("The file has errors")}
              about={t("Nothing was written. Correct it, or change how it is read, and preview it again.")}
            >
              <RowErrors errors={stage.errors} />
            </Card>
          )}
          {stage.is === "checked" && (
            <Card
              title={t("Preview")}
              about={t("A blank cell leaves its value as it is. Live listings follow the import at once.")}
              actions={
                <Action needs={IMPORTING} variant="primary" run={stage.start}>
                  {t("Import {n, plural, one {# product} other {# products}}", { n: stage.preview.products })}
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
              <Notice tone="good">
                {t("Imported {n, plural, one {# product} other {# products}}.", { n: products })}
              </Notice>
              {notices.length > 0 && <Notice tone="warn">{notices.map(withFieldNames).join("\n")}</Notice>}
            </>
          );
        if (status !== "running") return <Notice tone="bad">{message}</Notice>;
        return (
          <label>
            {t("Importing. You may leave this page.")}
            <progress max={products} value={savedProducts} />
          </label>
        );
      }}
    </Loaded>
  );
}
