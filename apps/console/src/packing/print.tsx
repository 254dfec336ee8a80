import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";

import type { Parent } from "../ui/basics";

/** While it is shown, the browser prints this and nothing else of the page. */
export function Printable({ label, children }: Parent & { label: string }): ReactNode {
  return (
    <>
      <div className="scroll">{children}</div>
      <div>
        <button type="button" onClick={() => print()}>
          <Printer /> {label}
        </button>
      </div>
      {createPortal(<div className="printout">{children}</div>, document.body)}
    </>
  );
}
