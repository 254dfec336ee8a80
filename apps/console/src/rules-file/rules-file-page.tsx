import { ApiError } from "@shelfsync/client";
import { useRef, useState, type ReactNode } from "react";

import { call, saveFile, useApi, useMe, useSellers, type Seller } from "../api";
import { count, dateTime, NONE } from "../format";
import { t } from "../language/text";
import { reviewFile } from "../preview/review";
import { Undo } from "../preview/undo";
import { Action } from "../ui/actions";
import { Card, Page, TwoLines } from "../ui/basics";
import { Choice } from "../ui/fields";
import { confirm, Declined, toast } from "../ui/overlays";
import { numeric, PagedTable, wide } from "../ui/table";
import { Editor, type Fault } from "./editor";

/** Without a seller, it is for the whole fleet. */
export function RulesFilePage({ seller }: { seller?: Seller }): ReactNode {
  return (
    <Page
      title={t("Rules file")}
      about={
        seller
          ? t("All of this seller's settings as one file, without secrets or stock.")
          : t("Every seller's settings and the rule sets as one file, without secrets or stock.")
      }
    >
      <FileCard tenant={seller?.id} />
      <AppliedFiles tenant={seller?.id} />
    </Page>
  );
}

function FileCard({ tenant }: { tenant?: string }): ReactNode {
  const mayEdit = useMe().may("settings");
  const [text, setText] = useState("");
  /** As it was loaded, downloaded or applied. */
  const [kept, setKept] = useState("");
  const [faults, setFaults] = useState<readonly Fault[]>([]);
  const [first, setFirst] = useState<string[]>([]);
  const picker = useRef<HTMLInputElement>(null);
  const exported = (): Promise<Blob> => call("GET /config", { query: { tenant } });

  async function fill(read: () => Promise<Blob>): Promise<void> {
    if (text !== kept)
      await confirm({
        title: t("Replace the text?"),
        yes: t("Replace"),
        body: t("Your edits in the editor will be lost."),
      });
    const loaded = await (await read()).text();
    setText(loaded);
    setKept(loaded);
    setFaults([]);
  }

  function open(input: HTMLInputElement): void {
    const file = input.files?.[0];
    // So that the same file can be opened again after an edit on disk.
    input.value = "";
    if (file)
      fill(() => Promise.resolve(file)).catch((error: unknown) => {
        if (!(error instanceof Declined)) toast((error as Error).message, "bad");
      });
  }

  async function review(): Promise<void> {
    setFaults([]);
    try {
      await reviewFile(
        { file: text, tenants: tenant ? [tenant] : first.length > 0 ? first : undefined },
        true,
      );
      setKept(text);
    } catch (error) {
      if (!(error instanceof ApiError) || error.problem.code !== "bad-file") throw error;
      setFaults(error.problem.errors ?? []);
    }
  }

  const name = `${tenant ?? "fleet"}-rules.yaml`;
  return (
    <Card
      title={t("File")}
      about={t("What the file omits is left alone.")}
      actions={
        <>
          <Action onlyReads run={() => fill(exported)}>
            {t("Load the present settings")}
          </Action>
          {mayEdit && (
            <button type="button" onClick={() => picker.current?.click()}>
              {t("Open a file")}
            </button>
          )}
          <input
            ref={picker}
            hidden
            type="file"
            accept=".yaml,.yml,.json"
            onChange={({ target }) => open(target)}
          />
          <Action onlyReads run={async () => saveFile(name, text ? new Blob([text]) : await exported())}>
            {text ? t("Download this text") : t("Download the present settings")}
          </Action>
        </>
      }
    >
      <div className="stack">
        <Editor text={text} faults={faults} onChange={mayEdit ? setText : undefined} />
        {mayEdit && (
          <>
            {!tenant && <FirstSellers chosen={first} onChange={setFirst} />}
            <div>
              <Action variant="primary" disabled={!text.trim()} run={review}>
                {t("Review changes")}
              </Action>
            </div>
          </>
        )}
      </div>
    </Card>
  );
}

function FirstSellers({
  chosen,
  onChange,
}: {
  chosen: string[];
  onChange: (ids: string[]) => void;
}): ReactNode {
  const sellers = useSellers().data ?? [];
  return (
    sellers.length > 1 && (
      <details>
        <summary>
          {chosen.length > 0
            ? t("It goes only to these sellers: {chosen}", { chosen: chosen.join(", ") })
            : t("Choose a few sellers to go first")}
        </summary>
        <div className="fields sellers">
          {sellers.map(({ id, name }) => (
            <Choice
              key={id}
              label={name}
              hint={id}
              checked={chosen.includes(id)}
              onChange={({ target }) =>
                onChange(target.checked ? [...chosen, id] : chosen.filter((each) => each !== id))
              }
            />
          ))}
        </div>
      </details>
    )
  );
}

function AppliedFiles({ tenant }: { tenant?: string }): ReactNode {
  const applied = useApi("GET /config/changes", { query: { tenant } });
  // A seller's list names only that seller, while an operator's revert reaches all of the file's.
  const { tenant: own } = useMe();
  const everyone = useApi("GET /config/changes", { query: { tenant: own ?? undefined } }).data?.items;
  return (
    <Card
      title={t("Applied files")}
      about={t("The latest 50 within 90 days. What a rule form saves is listed here too.")}
    >
      <PagedTable
        list={{ query: applied }}
        keyOf={({ change }) => change}
        empty={t("No file has been applied.")}
        columns={{
          [t("When")]: ({ at, change }) => <TwoLines under={change}>{dateTime(at)}</TwoLines>,
          [t("Sellers")]: wide(({ tenants }) => tenants.join(", ") || NONE),
          [t("Settings")]: numeric(({ settings }) => count(settings)),
          [t("By")]: ({ actor }) => actor,
          Actions: ({ change }) => (
            <Undo
              change={change}
              tenants={everyone?.find((each) => each.change === change)?.tenants ?? []}
              label={own === null ? t("Revert for all its sellers") : t("Revert")}
            />
          ),
        }}
      />
    </Card>
  );
}
