// Writes docs/asyncapi.json from the topics and their Avro schemas.
const { writeFileSync } = require("node:fs");
const { join } = require("node:path");

const { topics } = require("@shelfsync/events");

const { license, version } = require("../package.json");

const file = join(__dirname, "../docs/asyncapi.json");

function describeChannel({ name, compacted, schema: text }) {
  const schema = JSON.parse(text);
  return {
    address: name,
    description: schema.doc,
    bindings: { kafka: { topicConfiguration: { "cleanup.policy": [compacted ? "compact" : "delete"] } } },
    messages: {
      [schema.name]: {
        payload: { schemaFormat: "application/vnd.apache.avro+json;version=1.9.0", schema },
        bindings: {
          kafka: {
            key: { type: "string" },
            schemaIdLocation: "payload",
            schemaIdPayloadEncoding: "confluent",
            schemaLookupStrategy: "TopicNameStrategy",
          },
        },
      },
    },
  };
}

function describeTopics() {
  const each = (describe) =>
    Object.fromEntries(Object.entries(topics).map(([id, topic]) => [id, describe(topic, id)]));
  return {
    asyncapi: "3.0.0",
    info: {
      title: "Shelfsync's topics",
      version,
      description:
        "Made by `npm run asyncapi` from libs/events/schemas. docs/integrate/topics.md says how to read them.",
      license: { name: license },
    },
    defaultContentType: "application/vnd.apache.avro",
    channels: each(describeChannel),
    operations: each((_topic, id) => ({ action: "send", channel: { $ref: `#/channels/${id}` } })),
  };
}

if (require.main === module) writeFileSync(file, `${JSON.stringify(describeTopics(), null, 2)}\n`);

module.exports = { describeTopics, file };
