// The project's own lint rules.

const forbid = (selector, message) => ({
  create: (context) => ({ [selector]: (node) => context.report({ node, message }) }),
});

export default {
  meta: { name: "shelfsync" },
  rules: {
    "await-properties": forbid(
      "ExpressionStatement > CallExpression[callee.object.name='fc'][callee.property.name='assert']",
      "Await it, or the test passes whatever the property finds.",
    ),
  },
};
