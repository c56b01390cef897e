# An entry's first line comes from package explain: help.go, or remedy.go for an error.
# Its scenario is its steps or, without any, its lesson with the solution applied.
sections:
  - title: Message properties
    kind: message
    entries:
      - name: content_type
        more: >-
          Nothing checks that a body marked `application/json` is JSON.
        lesson: describing-a-message
      - name: content_encoding
        more: >-
          The producer compresses, and the consumer has to decompress. Client libraries such as amqp091-go do neither for you.
        lesson: describing-a-message
      - name: headers
        more: >-
          Use them for what has no property, such as a trace id. The broker adds some of its own, whose names begin with `x-`.
        lesson: headers
      - name: delivery_mode
        more: >-
          1, or none, is transient. A quorum queue keeps every message whatever this says.
        lesson: surviving-a-restart
      - name: priority
        more: >-
          In a classic queue, none counts as 0 and too high as the maximum. A quorum queue has two levels: 5 and up is high. No priority passes what a consumer has prefetched.
        lesson: priority-range
      - name: correlation_id
        more: >-
          The server has to copy it from the request into its reply.
        lesson: request-and-reply
      - name: reply_to
        more: >-
          The server publishes to the default exchange, with this as the key. For a caller that consumes `amq.rabbitmq.reply-to`, the broker puts an address here, and no reply queue is needed.
        lesson: request-and-reply
      - name: expiration
        more: >-
          `"2000"` is two seconds, and `"0"` is now or never. A message expires only at the head of its queue, and never while a consumer holds it. Dead-lettering removes the property.
        lesson: expired-but-queued
      - name: message_id
        more: >-
          Use a UUID, and keep it when you send the same message again.
        lesson: message-id-and-user-id
      - name: timestamp
        more: >-
          Whole seconds, set by the producer. A consumer can subtract it from its own clock for a rough latency.
        lesson: describing-a-message
      - name: type
        more: >-
          A name such as `order.paid` lets a consumer choose a handler without opening the body. No exchange routes by it.
        lesson: describing-a-message
      - name: user_id
        more: >-
          A consumer can therefore trust it. Any other value closes the channel with a 406.
        lesson: message-id-and-user-id
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "signed", "properties": {"user_id": "guest"}},
          {"op": "wait", "ms": 1000},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "forged", "properties": {"user_id": "admin"}}
      - name: app_id
        more: >-
          Any producer can claim any name. For one that is checked, see `user_id`.
        lesson: describing-a-message
  - title: Publishing
    kind: publish
    entries:
      - name: exchange
        more: >-
          The default exchange has the empty name, and leads to the queue that the routing key names.
        lesson: a-messages-way
      - name: routing_key
        more: >-
          A direct exchange wants it exact, a topic exchange matches it with patterns, and fanout and headers exchanges ignore it.
        lesson: topics
      - name: mandatory
        more: >-
          The message comes back as a `basic.return`, and is then confirmed. One that an alternate exchange routes is not returned.
        lesson: unroutable
      - name: body
        more: >-
          Any bytes. Its length is what counts toward `x-max-length-bytes`.
        lesson: a-messages-way
  - title: Headers that the broker reads or writes
    kind: header
    entries:
      - name: x-death
        more: >-
          Each entry has `queue`, `reason`, `count`, `exchange`, `routing-keys` and `time`, and `original-expiration` if the message had one. The reason is `rejected`, `expired`, `maxlen` or `delivery_limit`. In a message that a client publishes again, the history starts afresh at the next death.
        lesson: dead-letters
      - name: x-first-death-*
        more: >-
          The three are `x-first-death-queue`, `x-first-death-reason` and `x-first-death-exchange`.
        lesson: retry-with-backoff
      - name: x-last-death-*
        more: >-
          The three are `x-last-death-queue`, `x-last-death-reason` and `x-last-death-exchange`.
        lesson: retry-with-backoff
      - name: x-delivery-count
        more: >-
          A requeue raises it, and so does a channel that closes while it holds the message. A classic queue sets only the `redelivered` flag.
        lesson: ack-reject-requeue
      - name: CC
        more: >-
          An array of strings. A queue that several of the keys lead to still gets one copy.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "queue.declare", "queue": "audit", "durable": true},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job", "properties": {"headers": {"CC": ["audit"]}}}
      - name: BCC
        more: >-
          An array of strings, as for `CC`.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "queue.declare", "queue": "audit", "durable": true},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job", "properties": {"headers": {"BCC": ["audit"]}}}
  - title: Queues
    kind: queue
    entries:
      - name: durable
        more: >-
          A queue that is not durable goes with its messages and its bindings.
        lesson: surviving-a-restart
      - name: exclusive
        more: >-
          Others may still publish to it. Any other use by them is a 405.
        lesson: request-and-reply
      - name: auto_delete
        more: >-
          It stays until it has had a consumer. Its messages go with it, and are not dead-lettered.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "auto_delete": true},
          {"op": "worker.start", "client": "worker", "queue": "jobs", "prefetch_count": 1, "work_ms": 1000},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
          {"op": "wait", "ms": 1500},
          {"op": "connection.close", "client": "worker"}
      - name: x-queue-type
        more: >-
          `classic` or `quorum`; streams are not simulated. It is fixed when the queue is declared, and no policy can set it.
        lesson: starvation
      - name: x-max-priority
        more: >-
          For classic queues only. Priority is strict, so low levels can starve. It is fixed when the queue is declared, and no policy can set it.
        lesson: priority-overtakes
      - name: x-message-ttl
        more: >-
          Milliseconds, as a number. With a dead-letter exchange and no consumer, it makes the queue a delay. Its policy key is `message-ttl`.
        lesson: time-to-live
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-message-ttl": 3000}},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "no expiration"},
          {"op": "wait", "ms": 500},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "eight seconds", "properties": {"expiration": "8000"}},
          {"op": "wait", "ms": 4000}
      - name: x-expires
        more: >-
          Milliseconds. A consumer, a get or a declaration counts as use, and a publish does not. Its messages are not dead-lettered. Its policy key is `expires`.
        lesson: time-to-live
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-expires": 3000}},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
          {"op": "wait", "ms": 2000},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
          {"op": "wait", "ms": 2000}
      - name: x-max-length
        more: >-
          Expired messages count until they reach the head. Its policy key is `max-length`, and of the two the lower wins.
        lesson: full-priority-queue
      - name: x-max-length-bytes
        more: >-
          Under `drop-head`, one message that is larger than the limit empties the queue. Its policy key is `max-length-bytes`.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-max-length-bytes": 10}},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "four"},
          {"op": "wait", "ms": 1000},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "four"},
          {"op": "wait", "ms": 1000},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "four"}
      - name: x-overflow
        more: >-
          `drop-head` drops the next message out, which may be the most urgent. `reject-publish` nacks the newcomer. `reject-publish-dlx`, in a classic queue, dead-letters it too. Its policy key is `overflow`.
        lesson: full-priority-queue
      - name: x-dead-letter-exchange
        more: >-
          The broker does not create the exchange, and tells no client when it is missing or no binding matches. The empty name is the default exchange. Its policy key is `dead-letter-exchange`.
        lesson: dead-letters
      - name: x-dead-letter-routing-key
        more: >-
          With the default exchange, it names the one queue that gets the dead letters. Its policy key is `dead-letter-routing-key`.
        lesson: retry-with-backoff
      - name: x-delivery-limit
        more: >-
          A limit of 2 allows three deliveries. After that the message is dead-lettered or dropped. Its policy key is `delivery-limit`.
        lesson: ack-reject-requeue
      - name: x-single-active-consumer
        more: >-
          It keeps messages in order, with a spare that takes over when the active consumer goes.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-single-active-consumer": true}},
          {"op": "worker.start", "client": "first", "queue": "jobs", "prefetch_count": 1, "work_ms": 1000},
          {"op": "worker.start", "client": "spare", "queue": "jobs", "prefetch_count": 1, "work_ms": 1000},
          {"op": "producer.start", "client": "api", "routing_key": "jobs", "body": "job {n}", "count": 5, "every_ms": 1000},
          {"op": "wait", "ms": 2500},
          {"op": "connection.close", "client": "first"}
      - name: x-consumer-timeout
        more: >-
          In milliseconds. The broker looks about once a minute, closes the channel with a 406 and requeues all that it held.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-consumer-timeout": 1000}},
          {"op": "worker.start", "client": "worker", "queue": "jobs", "prefetch_count": 1, "manual": true},
          {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
          {"op": "wait", "ms": 121000}
  - title: Exchanges and bindings
    kind: exchange
    entries:
      - name: type
        more: >-
          `direct` by an equal key, `fanout` all of them, `topic` by a pattern and `headers` by the headers.
        lesson: direct-and-fanout
      - name: durable
        more: >-
          In RabbitMQ 4.2.5 with its default settings, an exchange without it survives a restart too. Declare it durable all the same.
        lesson: surviving-a-restart
      - name: auto_delete
        more: >-
          It stays until it has had a binding.
        steps: |
          {"op": "exchange.declare", "exchange": "events", "type": "fanout", "durable": true, "auto_delete": true},
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "queue.bind", "queue": "jobs", "exchange": "events"},
          {"op": "basic.publish", "client": "api", "exchange": "events", "routing_key": "jobs", "body": "job"},
          {"op": "wait", "ms": 1500},
          {"op": "queue.unbind", "queue": "jobs", "exchange": "events"}
      - name: internal
        more: >-
          Use it for an exchange that only another exchange should feed.
        steps: |
          {"op": "exchange.declare", "exchange": "events", "type": "fanout", "durable": true},
          {"op": "exchange.declare", "exchange": "inner", "type": "fanout", "durable": true, "internal": true},
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "exchange.bind", "source": "events", "destination": "inner"},
          {"op": "queue.bind", "queue": "jobs", "exchange": "inner"},
          {"op": "basic.publish", "client": "api", "exchange": "events", "routing_key": "jobs", "body": "job"},
          {"op": "wait", "ms": 1000},
          {"op": "basic.publish", "client": "api", "exchange": "inner", "routing_key": "jobs", "body": "job"}
      - name: alternate-exchange
        more: >-
          The message keeps its routing key, so the alternate is best a fanout. Its policy key has the same name.
        lesson: unroutable
      - name: x-match
        more: >-
          Under `all` and `any`, arguments that begin with `x-` are left out. `all-with-x` and `any-with-x` compare those too.
        lesson: headers
  - title: Consumers
    kind: consumer
    entries:
      - name: prefetch_count
        more: >-
          Set with `basic.qos`, before consuming: a running consumer keeps the value that it started with.
        lesson: priority-is-ignored
      - name: auto_ack
        more: >-
          Whatever the consumer has been sent and has not finished is lost if it stops.
        lesson: priority-is-ignored
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "worker.start", "client": "worker", "queue": "jobs", "prefetch_count": 1, "work_ms": 1000, "auto_ack": true},
          {"op": "producer.start", "client": "api", "routing_key": "jobs", "body": "job {n}", "count": 4},
          {"op": "wait", "ms": 1500},
          {"op": "connection.close", "client": "worker"}
      - name: x-priority
        more: >-
          An argument of `basic.consume`, 0 by default. It has nothing to do with the priority of messages.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "basic.qos", "client": "preferred", "prefetch_count": 2},
          {"op": "basic.consume", "client": "preferred", "queue": "jobs", "consumer_tag": "preferred", "arguments": {"x-priority": 10}},
          {"op": "basic.consume", "client": "other", "queue": "jobs", "consumer_tag": "other"},
          {"op": "producer.start", "client": "api", "routing_key": "jobs", "body": "job {n}", "count": 4, "every_ms": 1000}
  - title: Policies
    kind: policy
    entries:
      - name: pattern
        more: >-
          Anchor it, as in `^jobs$`, or it matches `jobs.dead` too.
        lesson: changing-a-live-queue
      - name: definition
        more: >-
          Against an argument of the queue, the lower limit or TTL wins. For the other keys, the argument does.
        lesson: changing-a-live-queue
      - name: apply_to
        more: >-
          `all`, `queues`, `classic_queues`, `quorum_queues` or `exchanges`.
        lesson: changing-a-live-queue
      - name: priority
        more: >-
          A new policy with one key switches off every key of the one that it outranks.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true},
          {"op": "policy.set", "name": "limit", "pattern": "^jobs$", "definition": {"max-length": 1}},
          {"op": "policy.set", "name": "ttl", "pattern": "^jobs$", "priority": 1, "definition": {"message-ttl": 5000}},
          {"op": "producer.start", "client": "api", "routing_key": "jobs", "body": "job {n}", "count": 3}
      - name: operator
        more: >-
          It is how those who run a broker put a bound on what applications ask for.
        steps: |
          {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-max-length": 100}},
          {"op": "policy.set", "name": "limit", "pattern": "^jobs$", "operator": true, "definition": {"max-length": 2}},
          {"op": "producer.start", "client": "api", "routing_key": "jobs", "body": "job {n}", "count": 4, "every_ms": 500}
errors:
  400 policy refused:
    lesson: changing-a-live-queue
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "policy.set", "name": "limit", "pattern": "^jobs$", "definition": {"max-priority": 5}}
  403 ACCESS_REFUSED - reserved prefix:
    steps: |
      {"op": "queue.declare", "queue": "amq.jobs", "durable": true}
  403 ACCESS_REFUSED - system exchange:
    steps: |
      {"op": "exchange.delete", "exchange": "amq.direct"}
  403 ACCESS_REFUSED - default exchange:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "queue.bind", "queue": "jobs", "routing_key": "job"}
  403 ACCESS_REFUSED - internal:
    steps: |
      {"op": "exchange.declare", "exchange": "inner", "type": "fanout", "durable": true, "internal": true},
      {"op": "basic.publish", "client": "api", "exchange": "inner", "routing_key": "jobs", "body": "job"}
  403 ACCESS_REFUSED - exclusive use:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.consume", "client": "first", "queue": "jobs", "consumer_tag": "first", "exclusive": true},
      {"op": "basic.consume", "client": "second", "queue": "jobs", "consumer_tag": "second"}
  404 NOT_FOUND:
    lesson: surviving-a-restart
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.publish", "client": "api", "exchange": "missing", "routing_key": "jobs", "body": "job"}
  405 RESOURCE_LOCKED - single active:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-queue-type": "quorum", "x-single-active-consumer": true}},
      {"op": "basic.get", "queue": "jobs"}
  405 RESOURCE_LOCKED:
    lesson: request-and-reply
    steps: |
      {"op": "queue.declare", "client": "web", "queue": "replies", "exclusive": true},
      {"op": "basic.consume", "client": "other", "queue": "replies", "consumer_tag": "other"}
  406 PRECONDITION_FAILED - inequivalent arg:
    lesson: changing-a-live-queue
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "queue.declare", "client": "deploy", "queue": "jobs", "durable": true, "arguments": {"x-max-priority": 5}}
  406 PRECONDITION_FAILED - routing_key_but_no_dlx:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-dead-letter-routing-key": "dead"}}
  406 PRECONDITION_FAILED - of queue type:
    lesson: starvation
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-queue-type": "quorum", "x-max-priority": 5}}
  406 PRECONDITION_FAILED - max_value_exceeded:
    lesson: priority-range
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-max-priority": 256}}
  406 PRECONDITION_FAILED - invalid arg:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-message-ttl": "60000"}}
  406 PRECONDITION_FAILED - invalid type:
    steps: |
      {"op": "exchange.declare", "exchange": "events", "type": "direct", "durable": true, "arguments": {"alternate-exchange": 1}}
  406 PRECONDITION_FAILED - invalid property:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "arguments": {"x-queue-type": "quorum"}}
  406 PRECONDITION_FAILED - server-named:
    steps: |
      {"op": "queue.declare", "durable": true, "arguments": {"x-queue-type": "quorum"}}
  406 PRECONDITION_FAILED - invalid expiration:
    lesson: time-to-live
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job", "properties": {"expiration": "2s"}}
  406 PRECONDITION_FAILED - user_id property:
    lesson: message-id-and-user-id
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job", "properties": {"user_id": "customer-77"}}
  406 PRECONDITION_FAILED - unknown delivery tag:
    lesson: ack-reject-requeue
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.consume", "client": "worker", "queue": "jobs", "consumer_tag": "worker"},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
      {"op": "wait", "ms": 1000},
      {"op": "basic.ack", "client": "worker", "delivery_tag": 1},
      {"op": "basic.ack", "client": "worker", "delivery_tag": 1}
  406 PRECONDITION_FAILED - exchange type:
    steps: |
      {"op": "exchange.declare", "exchange": "events", "type": "x-delayed-message", "durable": true}
  406 PRECONDITION_FAILED - x-match:
    lesson: headers
    steps: |
      {"op": "exchange.declare", "exchange": "labels", "type": "headers", "durable": true},
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "queue.bind", "queue": "jobs", "exchange": "labels", "arguments": {"x-match": "some"}}
  406 PRECONDITION_FAILED - unacceptable_type_in_header:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job", "properties": {"headers": {"CC": "audit"}}}
  406 PRECONDITION_FAILED - timed out:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-consumer-timeout": 1000}},
      {"op": "worker.start", "client": "worker", "queue": "jobs", "prefetch_count": 1, "manual": true},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
      {"op": "wait", "ms": 121000}
  406 PRECONDITION_FAILED - in use:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "worker.start", "client": "worker", "queue": "jobs", "prefetch_count": 1, "work_ms": 1000},
      {"op": "queue.delete", "queue": "jobs", "if_unused": true}
  406 PRECONDITION_FAILED - not empty:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job"},
      {"op": "queue.delete", "queue": "jobs", "if_empty": true}
  406 PRECONDITION_FAILED - reply consumer:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.publish", "client": "api", "routing_key": "jobs", "body": "job", "properties": {"reply_to": "amq.rabbitmq.reply-to"}}
  530 NOT_ALLOWED - consumer tag:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true},
      {"op": "basic.consume", "client": "worker", "queue": "jobs", "consumer_tag": "worker"},
      {"op": "basic.consume", "client": "worker", "queue": "jobs", "consumer_tag": "worker"}
  540 NOT_IMPLEMENTED - quorum:
    steps: |
      {"op": "queue.declare", "queue": "jobs", "durable": true, "arguments": {"x-queue-type": "quorum"}},
      {"op": "queue.delete", "queue": "jobs", "if_empty": true}
  541 INTERNAL_ERROR:
    steps: |
      {"op": "queue.declare", "queue": "éééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééééé", "passive": true}
