import "@fontsource-variable/inter/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/layout.css";
import "./styles/content.css";
import "./styles/sku.css";
import "./styles/packing.css";
import "./styles/preview.css";

import { loadLanguage } from "./language/choice";

void loadLanguage().then(() => import("./start"));
