package design

import "github.com/amqplay/amqplay/sim"

// Why returns a short comment on what an argument is there for, or "".
func Why(argument string) string { return reasons[argument] }

var reasons = map[string]string{
	sim.AlternateExchangeArg:    "Gets what matches no binding.",
	sim.ConsumerPriorityArg:     "Served first while it has room.",
	sim.ConsumerTimeoutArg:      "Milliseconds to ack in.",
	sim.DeadLetterExchangeArg:   "Gets what dies in this queue.",
	sim.DeadLetterRoutingKeyArg: "Replaces a dead letter's key.",
	sim.DeliveryLimitArg:        "Requeues before a message dies.",
	sim.ExpiresArg:              "Deletes the unused queue (ms).",
	sim.MaxLengthArg:            "Counts ready messages only.",
	sim.MaxLengthBytesArg:       "Counts ready bodies only.",
	sim.MaxPriorityArg:          "Without it, priority is ignored.",
	sim.MessageTTLArg:           "Milliseconds a message may wait.",
	sim.OverflowArg:             "What gives when it is full.",
	sim.SingleActiveConsumerArg: "One consumer at a time.",
}
