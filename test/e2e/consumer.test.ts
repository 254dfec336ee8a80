// Our consumer on the real broker. Only the moment of a failure is arranged, as no fault hits it at will.
import { randomUUID } from "node:crypto";

import Broker from "kafkajs/src/broker";
import { createErrorFromCode } from "kafkajs/src/protocol/error";

import { consume } from "../../libs/events/src/consumer";
import { openKafka } from "../../libs/events/src/kafka";
import { stackStatus, waitFor } from "../stack";

const ERRORS = { noCoordinator: 15, unknownMember: 25, rebalancing: 27 };

afterEach(() => jest.restoreAllMocks());

test.each([
  ["unknownMember", "joinGroup"],
  ["rebalancing", "syncGroup"],
])(
  "a member that hears %s, and whose %s then fails, gives up its partitions and joins again",
  async (news, call) => {
    const cleanUps = [];
    const service = {
      log: { warn: jest.fn(), error: jest.fn() },
      signal: new AbortController().signal,
      onStop: (cleanUp) => cleanUps.unshift(cleanUp),
      readyWhen: jest.fn(),
      fail: jest.fn(),
    };
    const owning = [];
    const kafka = openKafka("test", service.log, {
      SHELFSYNC_KAFKA_BROKERS: stackStatus().kafkaBrokers.join(),
    });
    try {
      await consume(kafka, service, {
        group: randomUUID(),
        topic: "shelfsync.accounts.v1",
        decode: (bytes) => bytes,
        handle: jest.fn(),
        setAside: jest.fn(),
        onAssigned: (partitions) => owning.push(partitions.length > 0),
      });
      jest.spyOn(Broker.prototype, call).mockRejectedValueOnce(createErrorFromCode(ERRORS.noCoordinator));
      jest.spyOn(Broker.prototype, "heartbeat").mockRejectedValueOnce(createErrorFromCode(ERRORS[news]));
      await waitFor(() => expect(owning).toEqual([true, false, true]));
      expect(service.fail).not.toHaveBeenCalled();
    } finally {
      for (const cleanUp of cleanUps) await cleanUp();
    }
  },
);
