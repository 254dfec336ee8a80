import type { ReactNode } from "react";

import { call, saveFile, useApi, type Reply } from "../api";
import { t } from "../language/text";
import { JobNotice, whileRunning, type StepProps } from "../onboarding/step";
import { Action } from "../ui/actions";
import { Ago, Badge, Card, Empty, Figures, Loaded, TwoLines, type Tone } from "../ui/basics";
import { Table, wide } from "../ui/table";

type Report = NonNullable<Reply<"GET /tenants/:tenant/accounts/:account/doctor">["report"]>;
type Finding = Report["calls"][number];

/** Gravest first. */
const VERDICTS: Readonly<Record<Finding["verdict"], readonly [label: string, tone: Tone]>> = {
  refused: [t("Refused"), "bad"],
  differs: [t("Differs"), "bad"],
  failed: [t("Failed"), "warn"],
  "not-tried": [t("Not tried"), "plain"],
  works: [t("Works"), "good"],
};
const rankOf = ({ verdict }: Finding): number => Object.keys(VERDICTS).indexOf(verdict);

export function Doctor({ params }: Pick<StepProps, "params">): ReactNode {
  const doctor = useApi(
    "GET /tenants/:tenant/accounts/:account/doctor",
    { params },
    (job) => whileRunning(job) || 20_000,
  );
  const report = doctor.data?.report;
  return (
    <Card
      title={t("Doctor")}
      about={t(
        "It tries every read that Shelfsync relies on, and changes nothing. The report holds no secret and no buyer's data.",
      )}
      actions={
        <>
          {report && (
            <Action onlyReads run={() => copy(report)}>
              {t("Copy the report")}
            </Action>
          )}
          <Action
            disabled={doctor.data?.state === "running"}
            run={() => call("POST /tenants/:tenant/accounts/:account/doctor", { params })}
          >
            {t("Run the doctor")}
          </Action>
        </>
      }
    >
      <Loaded query={doctor}>
        {(job) => (
          <>
            <JobNotice job={job}>
              {t("Running: {n, plural, one {# call} other {# calls}} so far.", { n: job.progress })}
            </JobNotice>
            {job.report ? (
              <Findings report={job.report} />
            ) : (
              job.state !== "running" && <Empty>{t("There is no report yet.")}</Empty>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

async function copy(report: Report): Promise<string> {
  const text = JSON.stringify(report, null, 2);
  try {
    await navigator.clipboard.writeText(text);
    return t("The report is copied.");
  } catch {
    // A page served over plain HTTP has no clipboard.
    return saveFile("shelfsync-doctor.json", new Blob([text]));
  }
}

function Findings({ report: { checkedAt, daysLeft, calls } }: { report: Report }): ReactNode {
  const working = calls.filter(({ verdict }) => verdict === "works");
  return (
    <>
      <Figures
        of={{
          [t("Checked")]: <Ago at={checkedAt} />,
          [t("Calls that work")]: t("{n, number} of {total, number}", {
            n: working.length,
            total: calls.length,
          }),
          [t("Left on the key")]:
            daysLeft === null
              ? t("No known end")
              : daysLeft < 0
                ? t("Expired")
                : t("{n, plural, one {# day} other {# days}}", { n: daysLeft }),
        }}
      />
      <Table
        rows={calls.toSorted((a, b) => rankOf(a) - rankOf(b))}
        columns={{
          [t("Verdict")]: ({ verdict }) => <Badge tone={VERDICTS[verdict][1]}>{VERDICTS[verdict][0]}</Badge>,
          [t("Call")]: (row) => <TwoLines under={row.call}>{row.purpose}</TwoLines>,
          [t("Details")]: wide((row) => <Details finding={row} />),
        }}
      />
    </>
  );
}

function Details({ finding: { verdict, status, code, needs, details } }: { finding: Finding }): ReactNode {
  const answer = [
    status !== null && t("HTTP {status}", { status }),
    code !== null && code !== String(status) && t("code {code}", { code }),
  ];
  return (
    <>
      {(verdict === "refused" || verdict === "failed") && <div>{answer.filter(Boolean).join(", ")}</div>}
      {verdict === "refused" && needs && <div>{t("It needs: {needs}", { needs })}</div>}
      {details.map((detail) => (
        <div key={detail}>{detail}</div>
      ))}
    </>
  );
}
