import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";

import { cache } from "./session";
import { App } from "./shell/app";

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
