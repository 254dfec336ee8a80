// The one way in which the console saves what a rules file can hold: plan, show, apply, and offer to undo.

import { ApiError } from "@shelfsync/client";
import { uniq } from "es-toolkit";
import { useEffect, useState, type ReactNode } from "react";

import { call, useChange, useMe } from "../api";
import { t } from "../language/text";
import { createStore } from "../store";
import { Empty, Notice } from "../ui/basics";
import { Declined, Dialog, inform, toast } from "../ui/overlays";
import { Changes } from "./changes";
import { Effects } from "./effects";
import { Progress, useLongRun } from "./long-run";
import { Replay } from "./replay";
import type { FileRequest, Plan } from "./types";
import { Undo } from "./undo";

interface Pending {
  readonly request: FileRequest;
  /** Whether a person wrote the file, and so knows its lines. */
  readonly hasLines: boolean;
  /** Closes the dialog. Without an error, the file was applied. */
  readonly end: (error?: Error) => void;
}

const reviewing = createStore<Pending | null>(null);

/** Returns once the file is applied. It throws Declined if the person cancels, or what the API refused. */
export function reviewFile(request: FileRequest, hasLines: boolean): Promise<void> {
  return new Promise((resolve, reject) => {
    const pending: Pending = {
      request,
      hasLines,
      end(error) {
        if (reviewing.get() === pending) reviewing.set(null);
        if (error) reject(error);
        else resolve();
      },
    };
    reviewing.set(pending);
  });
}

export function ReviewDialog(): ReactNode {
  const pending = reviewing.use();
  const [attempt, setAttempt] = useState(0);
  return (
    pending && (
      <Dialog title={t("Review changes")} onClose={() => pending.end(new Declined())}>
        <Review key={attempt} pending={pending} planAgain={() => setAttempt(attempt + 1)} />
      </Dialog>
    )
  );
}

const sellersOf = ({ changes }: Plan): string[] => uniq(changes.flatMap(({ tenant }) => tenant ?? []));

function Review({ pending, planAgain }: { pending: Pending; planAgain: () => void }): ReactNode {
  const { request, hasLines, end } = pending;
  const run = useLongRun("POST /config/plan", { body: request });
  const { reply: plan, error } = run;
  useEffect(() => error && end(error), [error, end]);
  const [isOutdated, setOutdated] = useState(false);

  // Closing the dialog does not stop this, as nobody could then say whether it was saved.
  const saving = useChange(async (shown: Plan) => {
    try {
      const { change } = await call("POST /config/apply", { body: { ...request, plan: shown.plan } });
      end();
      if (change === null) toast(t("These settings were already stored, so nothing was changed."));
      else inform(t("Saved"), <Saved change={change} tenants={sellersOf(shown)} />);
    } catch (refusal) {
      if (reviewing.get() !== pending) toast((refusal as Error).message, "bad");
      else if (refusal instanceof ApiError && refusal.problem.code === "plan-outdated") setOutdated(true);
      else end(refusal as Error);
    }
  });

  const hasReports = useMe().has("reports");
  const hasChanges = plan !== undefined && plan.changes.length > 0;
  return (
    <>
      <div className="review">
        {!plan && <Progress label={t("Working out the effect on today's catalog…")} run={run} />}
        {plan && !hasChanges && <Empty>{t("Nothing differs from the stored settings.")}</Empty>}
        {plan?.notes.map(({ line, text }) => (
          <Notice key={`${line}/${text}`} tone="warn">
            {hasLines ? t("Line {line}: {text}", { line, text }) : text}
          </Notice>
        ))}
        {hasChanges && (
          <>
            <Changes changes={plan.changes} hasLines={hasLines} />
            <Effects effects={plan.effects} />
            {hasReports && <Replay file={request.file} tenants={sellersOf(plan)} />}
          </>
        )}
      </div>
      <footer className="row">
        {isOutdated && (
          <Notice tone="bad">
            {t("The settings have changed since this plan was made. Nothing was saved.")}
          </Notice>
        )}
        <button type="button" disabled={saving.isPending} onClick={() => end(new Declined())}>
          {t("Cancel")}
        </button>
        {isOutdated ? (
          <button type="button" className="primary" onClick={planAgain}>
            {t("Plan again")}
          </button>
        ) : (
          <button
            type="button"
            className="primary"
            disabled={!hasChanges}
            aria-busy={saving.isPending}
            onClick={() => plan && saving.start(plan)}
          >
            {t("Save changes")}
          </button>
        )}
      </footer>
    </>
  );
}

function Saved(applied: { change: string; tenants: readonly string[] }): ReactNode {
  return (
    <>
      <p>
        {t(
          "The settings are stored, and live listings follow them. You can undo this now, or later on the Rules file page.",
        )}
      </p>
      <div>
        <Undo {...applied} label={t("Undo")} />
      </div>
    </>
  );
}
