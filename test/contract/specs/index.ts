// Checks recorded calls against the vendors' OpenAPI documents, which are not ours to ship.
import { join } from "node:path";

import { loadOperations, pathParameters, resolve, vendors, type Operation } from "./documents";
import { schemaViolations, toJsonSchema } from "./schemas";
import type { Json, Vendor } from "./vendor";

/** An entry of the sandbox's call log fits. */
export interface RecordedCall {
  readonly host: string;
  readonly method: string;
  readonly path: string;
  readonly query?: Record<string, unknown>;
  readonly requestBody?: unknown;
  readonly status?: number | null;
  readonly reply?: unknown;
  readonly fault?: string;
}

/** Their replies are meant to be wrong. */
const FAULTS_THAT_INVENT_A_REPLY = ["status", "garbage", "echo-credentials"];

const sharedDir = process.env.SHELFSYNC_SHARED_DIR;
export const specsAvailable = Boolean(sharedDir);
export const testWithSpecs = specsAvailable ? test : test.skip;

let operations: Operation[] | undefined;

function allOperations(): Operation[] {
  if (!sharedDir) throw new Error("SHELFSYNC_SHARED_DIR is not set: skip spec checks unless specsAvailable");
  return (operations ??= loadOperations(join(sharedDir, "specs")));
}

const nameOf = ({ method, template }: Operation): string => `${method} ${template}`;

function operationOf(call: RecordedCall): Operation | undefined {
  return allOperations().find(
    ({ method, pattern, hosts, template, vendor }) =>
      method === call.method.toUpperCase() &&
      pattern.test(call.path) &&
      (hosts.includes(call.host) ||
        vendor.extraHosts?.some(({ path, host }) => path === template && host.test(call.host))),
  );
}

function check(call: RecordedCall, violationsOf: (operation: Operation) => string[]): string[] {
  const undocumented = vendors.flatMap((vendor) => vendor.undocumented ?? []);
  if (undocumented.some(({ address }) => address.test(call.host + call.path))) return [];
  const operation = operationOf(call);
  if (!operation) return [`${call.method} ${call.host}${call.path}: unknown operation`];
  return violationsOf(operation).map((violation) => `${nameOf(operation)}: ${violation}`);
}

function parameterViolations(
  operation: Operation,
  place: "query" | "path",
  given: Record<string, unknown>,
): string[] {
  const declared = operation.parameters.filter((parameter) => parameter.in === place);
  const undeclared = Object.keys(given).filter(
    (name) => !declared.some((parameter) => parameter.name === name),
  );
  return [
    ...undeclared.map((name) => `undeclared ${place} parameter ${name}`),
    ...declared.flatMap(({ name, required, schema }) => {
      if (given[name] === undefined) return required ? [`missing ${place} parameter ${name}`] : [];
      return schemaViolations(operation, schema, given[name], `${place} parameter ${name}`, "url");
    }),
  ];
}

const schemaOf = (declared: Json | undefined): Json | undefined =>
  Object.values<Json>(declared?.content ?? {}).find((media) => media.schema)?.schema;

/** The vendor's JSON Schema for the reply to this call, if it has one. */
export function replySchema(call: RecordedCall): Json | undefined {
  const operation = operationOf(call);
  const declared = operation?.definition.responses[call.status ?? 200];
  const schema = declared && schemaOf(resolve(operation!.document, declared));
  return schema && toJsonSchema(operation!, schema);
}

function bodyViolations(
  operation: Operation,
  declared: Json | undefined,
  body: unknown,
  label: string,
): string[] {
  const schema = schemaOf(declared);
  if (body === undefined || body === null || body === "") {
    return schema && (label === "reply" || declared?.required) ? [`${label} has no body`] : [];
  }
  // Where no body is declared, an empty object still carries no undeclared field.
  return schemaViolations(operation, schema ?? NO_FIELDS, body, label);
}

const NO_FIELDS = { properties: {} };

const requestViolations = (call: RecordedCall): string[] =>
  check(call, (operation) => {
    const { document, definition } = operation;
    const declared = definition.requestBody && resolve(document, definition.requestBody);
    return [
      ...parameterViolations(operation, "path", pathParameters(operation, call.path)),
      ...parameterViolations(operation, "query", call.query ?? {}),
      ...bodyViolations(operation, declared, call.requestBody, "request"),
    ];
  });

export const replyViolations = (call: RecordedCall): string[] =>
  check(call, (operation) => {
    const { document, vendor, definition } = operation;
    if (!call.status || FAULTS_THAT_INVENT_A_REPLY.includes(call.fault ?? "")) return [];
    const declared =
      definition.responses[call.status] ?? (call.status >= 400 ? definition.responses.default : undefined);
    if (declared) return bodyViolations(operation, resolve(document, declared), call.reply, "reply");
    const isExcepted = vendor.extraStatuses?.some((extra) => extra.status === call.status);
    return isExcepted ? [] : [`undeclared status ${call.status}`];
  });

/** Empty if the vendor's document allows both the request and the reply. */
export const specViolations = (call: RecordedCall): string[] => [
  ...new Set([...requestViolations(call), ...replyViolations(call)]),
];

/** One vendor's documented operations, as "METHOD /path", that none of these calls reached with success. */
export const operationsNotCalled = (calls: RecordedCall[], vendor: Vendor): string[] =>
  allOperations()
    .filter((operation) => operation.vendor === vendor)
    .filter(
      ({ method, pattern }) =>
        !calls.some(
          (call) => call.method === method && pattern.test(call.path) && (call.status ?? 500) < 300,
        ),
    )
    .map(nameOf);
