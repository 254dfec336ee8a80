// Faults of kafkajs 2.2.4, which is no longer maintained. They lie in private modules, which have no types.
/* eslint-disable @typescript-eslint/no-require-imports */

interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

// It re-arms a negative timer while its queue is empty, some 870 times a second.
const { prototype: queue } = require("kafkajs/src/network/requestQueue") as { prototype: RequestQueue };
const schedule = queue.scheduleCheckPendingRequests;
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) schedule.call(this);
};

interface ConsumerGroup {
  joinAndSync: (this: ConsumerGroup) => Promise<void>;
}

// When joining again fails, it retries the fetching and not the join: it then reads its old partitions for ever,
// outside the group, with no heartbeats. This error makes the consumer crash instead, and its cause makes it restart.
const { prototype: group } = require("kafkajs/src/consumer/consumerGroup") as { prototype: ConsumerGroup };
const join = group.joinAndSync;
group.joinAndSync = function () {
  return join.call(this).catch((cause: unknown) => {
    if ((cause as { retriable?: boolean }).retriable === false) throw cause;
    throw Object.assign(new Error(`Could not join the group: ${String(cause)}`, { cause }), {
      retriable: false,
    });
  });
};
