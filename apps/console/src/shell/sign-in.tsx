import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { clientFor } from "../api";
import { LanguageSwitch } from "../language/switch";
import { t } from "../language/text";
import logo from "../logo.svg";
import { signIn } from "../session";
import { Notice } from "../ui/basics";
import { Entries } from "../ui/entries";
import { Choice, Input } from "../ui/fields";

export function SignIn({ endedBecause }: { endedBecause?: string }): ReactNode {
  const attempt = useMutation({
    async mutationFn(entries: Entries) {
      await clientFor(entries.text("key"))("GET /me", {});
      signIn(entries.text("key"), entries.has("stay") ? localStorage : sessionStorage);
    },
  });
  const refusal = attempt.error?.message ?? endedBecause;
  return (
    <main className="sign-in">
      <form
        className="card"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(new Entries(event.currentTarget));
        }}
      >
        <h1 className="brand">
          <img src={logo} alt="" /> {t("Sign in to Shelfsync")}
        </h1>
        <Input
          label={t("API key")}
          name="key"
          type="password"
          autoComplete="current-password"
          pattern="[ -~]+"
          required
          autoFocus
          hint={t("An operator makes one under Keys. What you change is recorded under its name.")}
        />
        <Choice label={t("Stay signed in on this device")} name="stay" />
        {refusal && <Notice tone="bad">{refusal}</Notice>}
        <button className="primary" aria-busy={attempt.isPending}>
          {t("Sign in")}
        </button>
        <LanguageSwitch />
      </form>
    </main>
  );
}
