// The OpenAPI document, which @fastify/swagger makes from the schemas that validate the requests and replies.

import swagger from "@fastify/swagger";
import { fastify } from "fastify";
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { z } from "zod";

import { problemSchema } from "./problem";
import { routeOptions, type Route } from "./route";

interface Operation {
  parameters?: object[];
  responses: Record<string, object>;
}

const IDEMPOTENCY_KEY = { name: "Idempotency-Key", in: "header", schema: { type: "string" } };

/** Later releases add fields to replies, so a client must not be told to refuse them. */
const allowingMoreFields = (reply: unknown): object =>
  JSON.parse(JSON.stringify(reply), (key, value: unknown) =>
    key === "additionalProperties" && value === false ? undefined : value,
  ) as object;

/** It uses a server of its own, so that the client's types can be generated without a database or settings. */
export async function openApiDocument(routes: readonly Route[]): Promise<object> {
  const server = fastify().setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
  const problem = { schema: allowingMoreFields({ ...z.toJSONSchema(problemSchema), $schema: undefined }) };
  await server.register(swagger, {
    transform: jsonSchemaTransform,
    convertConstToEnum: false,
    openapi: {
      openapi: "3.1.0",
      info: { title: "Shelfsync", version: "1" },
      security: [{ key: [] }],
      components: {
        securitySchemes: { key: { type: "http", scheme: "bearer" } },
        responses: { problem: { description: "Why not", content: { "application/problem+json": problem } } },
      },
    },
  });
  for (const route of routes) server.route({ ...routeOptions(route), handler: () => null });
  await server.ready();

  const document = server.swagger();
  for (const methods of Object.values(document.paths as Record<string, Record<string, Operation>>))
    for (const [method, operation] of Object.entries(methods)) {
      if (method !== "get") (operation.parameters ??= []).push(IDEMPOTENCY_KEY);
      operation.responses = {
        200: { ...allowingMoreFields(operation.responses[200]), description: "Done" },
        default: { $ref: "#/components/responses/problem" },
      };
    }
  return document;
}
