// Everything that changes something. A read-only key sees none of it.

import { useState, type ReactNode } from "react";

import { useChange, useMe } from "../api";
import { Notice, type Parent } from "./basics";
import { Entries } from "./entries";
import { confirm, Declined, Dialog, tell, type Question } from "./overlays";

type Look = "primary" | "danger";

/** Gives what to tell the person, if anything. */
type Work<Input = void> = (input: Input) => Promise<string | undefined>;

export function Action({
  run,
  ask,
  look,
  disabled,
  onlyReads,
  children,
}: Parent & { run: Work; ask?: Question; look?: Look; disabled?: boolean; onlyReads?: boolean }): ReactNode {
  const change = useChange(async () => {
    try {
      if (ask) await confirm(ask);
      const outcome = await run();
      if (outcome) tell(outcome);
    } catch (error) {
      if (!(error instanceof Declined)) tell((error as Error).message, "bad");
    }
  });
  return (
    (useMe().canWrite || onlyReads) && (
      <button
        type="button"
        className={look}
        disabled={disabled}
        aria-busy={change.isPending}
        onClick={() => change.start()}
      >
        {children}
      </button>
    )
  );
}

interface FormProps extends Parent {
  readonly submit: string;
  readonly run: Work<Entries>;
  readonly look?: Look;
}

export function Form({
  submit,
  run,
  look = "primary",
  onDone,
  children,
}: FormProps & { onDone?: () => void }): ReactNode {
  const { canWrite } = useMe();
  const change = useChange(async (form: HTMLFormElement) => {
    const outcome = await run(new Entries(form));
    if (outcome) tell(outcome);
    onDone?.();
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        change.start(event.currentTarget);
      }}
    >
      <fieldset className="fields" disabled={!canWrite}>
        {children}
      </fieldset>
      {change.error && !(change.error instanceof Declined) && (
        <Notice tone="bad">{change.error.message}</Notice>
      )}
      {canWrite && (
        <footer className="row">
          {onDone && (
            <button type="button" onClick={onDone}>
              Cancel
            </button>
          )}
          <button className={look} aria-busy={change.isPending}>
            {submit}
          </button>
        </footer>
      )}
    </form>
  );
}

/** A button that opens its content in a dialog. */
export function Opener({
  label,
  title,
  look,
  children,
}: {
  label: ReactNode;
  title: string;
  look?: Look | "alarm";
  children: (close: () => void) => ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const close = (): void => setOpen(false);
  return (
    useMe().canWrite && (
      <>
        <button type="button" className={look} onClick={() => setOpen(true)}>
          {label}
        </button>
        {isOpen && (
          <Dialog title={title} onClose={close}>
            {children(close)}
          </Dialog>
        )}
      </>
    )
  );
}

export function FormDialog({
  label,
  title = label,
  ...form
}: FormProps & { label: string; title?: string }): ReactNode {
  return (
    <Opener label={label} title={title}>
      {(close) => <Form {...form} onDone={close} />}
    </Opener>
  );
}
