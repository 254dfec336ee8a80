import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import type { ReactNode } from "react";

import { useMe } from "../api";
import { words } from "../format";
import { t } from "../language/text";
import { FLEET, session, signOut } from "../session";
import { toast } from "../ui/overlays";
import { ROLES } from "./roles";

/** Who is signed in, and the way out. */
export function SignedInAs(): ReactNode {
  const { name, scope } = useMe();
  const { key, visit, actingFor } = session.use();
  const held = visit?.person?.roles.find(({ tenant }) => (tenant ?? FLEET) === actingFor);
  const leaving = useMutation({ mutationFn: signOut, onError: ({ message }) => toast(message, "bad") });
  return (
    <footer>
      <div>
        <div title={name}>{name}</div>
        <small>
          {key === null && held ? ROLES[held.role].label : t("{scope} key", { scope: words(scope) })}
        </small>
      </div>
      <button
        type="button"
        className="icon"
        aria-label={t("Sign out")}
        title={t("Sign out")}
        onClick={() => leaving.mutate()}
      >
        <LogOut />
      </button>
    </footer>
  );
}
