// The project's own lint rules.

import { marketplaces } from "./import-rules.mts";

const NAME = `/\\b(${marketplaces.map((name) => name.split("-")[0]).join("|")})\\b/i`;

const forbid = (selector, message) => ({
  create: (context) => ({ [selector]: (node) => context.report({ node, message }) }),
});

export default {
  meta: { name: "shelfsync" },
  rules: {
    "no-sql": forbid(
      "CallExpression[callee.property.name='rows']",
      "SQL goes in a named function, in the library that owns its table.",
    ),
    "no-marketplace-names": forbid(
      `:matches(Literal[value=${NAME}], TemplateElement[value.raw=${NAME}], JSXText[value=${NAME}], Identifier[name=${NAME}])`,
      "Shared code names no marketplace. Ask the registry, or change the port.",
    ),
    "await-properties": forbid(
      "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
      "Await it, or the test passes whatever the property finds.",
    ),
  },
};
