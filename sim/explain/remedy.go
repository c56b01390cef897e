package explain

import (
	"slices"
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// Remedy is what a kind of refusal means, and how to avoid it.
type Remedy struct {
	Code    int    // 0 for a connection that is lost, with no word from the broker
	Phrase  string // by which the broker's text is recognised
	Meaning string
	Fix     string
}

// Remedies are for what the steps of a scenario can bring about. They are tried in order.
var Remedies = []Remedy{
	{406, "inequivalent arg", "It exists already with other settings, and a declaration cannot change them.", "Declare it the same way everywhere, use a policy, or make a new one."},
	{406, "routing_key_but_no_dlx", "A dead-letter routing key is no use without a dead-letter exchange.", "Set x-dead-letter-exchange too, or clear the key."},
	{406, "of queue type", "That argument belongs to another type of queue.", "Clear the argument, or change x-queue-type."},
	{406, "max_value_exceeded", "A priority is one byte.", "Use 255 or less. About 5 is enough."},
	{406, "invalid arg", "The argument has the wrong type, or is out of range.", "Give limits and times as whole numbers, not as text and not below zero. x-expires must be above zero."},
	{406, "invalid type", "The argument must be the name of an exchange.", "Give it as text."},
	{406, "invalid property", "A quorum queue is always durable and shared.", "Tick durable, and clear exclusive and auto_delete."},
	{406, "server-named", "Only a classic queue can have its name chosen by the broker.", "Give it a name, or make it a classic queue."},
	{406, "invalid expiration", "An expiration is a whole number of milliseconds, in a string, of at most ten years.", `Send "2000" for two seconds.`},
	{406, "user_id property", "The broker checks user_id against the connection's login.", "Leave it empty, or put the customer's id in a header."},
	{406, "unknown delivery tag", "This channel holds no such delivery: it was settled before, was auto-acked, or came on another channel.", "Settle each delivery once, on the channel that received it."},
	{406, "exchange type", "The broker has no such type, at least without a plugin.", "Use direct, fanout, topic or headers."},
	{406, "x-match", "A headers binding knows only four ways to match.", "Set x-match to all, any, all-with-x or any-with-x."},
	{406, "unacceptable_type_in_header", "CC and BCC hold further routing keys.", "Give them as an array of strings."},
	{406, "timed out", "A delivery stayed unacked for longer than the consumer timeout.", "Ack sooner, or raise x-consumer-timeout."},
	{406, "in use", "The deletion was conditional, and something still uses it.", "Remove its consumers or bindings first."},
	{406, "not empty", "The deletion was conditional, and messages still wait.", "Consume or purge them first."},
	{406, "reply consumer", "Direct reply-to takes one auto-ack consumer, on the channel that publishes.", "Consume from amq.rabbitmq.reply-to with auto-ack before you publish."},
	{406, "larger than configured max size", "A message's body may have at most 16 MiB, unless the broker's max_message_size says otherwise.", "Store the data elsewhere and send its address, or split it."},
	{406, "cannot switch from", "A channel has either confirms or transactions, and keeps the one that it chose.", "Open another channel for the other."},
	{406, "not transactional", "Only a channel that has called tx.select can commit or roll back.", "Call tx.select on it first. A new channel needs it again."},
	{406, "partial tx completion", "A message of the transaction was refused by a full queue, or its queue had been replaced. The rest of the commit stays done.", "Use confirms instead, which say for each message whether it was taken."},
	{404, "", "Nothing of that name exists at this moment.", "Declare it first, or check the spelling."},
	{403, "reserved prefix", "Names that begin with amq. are the broker's own.", "Choose another name."},
	{403, "system exchange", "The amq.* exchanges are part of every virtual host.", "Unbind from it instead."},
	{403, "default exchange", "The default exchange binds every queue by its name, and cannot be changed.", "Use an exchange of your own."},
	{403, "internal", "An internal exchange takes messages only from other exchanges.", "Publish to an exchange that is bound to it."},
	{403, "exclusive use", "An exclusive consumer allows no other on its queue.", "Cancel the other consumer, or drop the exclusive flag."},
	{405, "single active", "A quorum queue with a single active consumer serves only that consumer.", "Consume instead of getting."},
	{405, "", "An exclusive queue belongs to the connection that declared it.", "Use it from that connection, or do not make it exclusive."},
	{506, "failed to deliver", "A message of the transaction was routed to a queue that has since been deleted. Only the messages before it were published.", "Commit before the queue can go, or use confirms instead."},
	{530, "consumer tag", "The channel already has a consumer with this tag.", "Use another tag, or let the library make one."},
	{540, "support global qos", "A quorum queue takes no consumer on a channel with a global prefetch.", "Call basic.qos with global set to false."},
	{540, "requeue=false", "RabbitMQ can recover deliveries only by requeueing them.", "Call basic.recover with requeue, or use basic.nack."},
	{540, "quorum", "A quorum queue cannot be deleted on a condition.", "Delete it without if_unused and if_empty."},
	{541, "", "The broker's own code failed. It does so if an error's text is too long for AMQP or shows a decimal, and if a channel meets a queue that has been replaced by one of another type.", "Use shorter names and whole numbers, and open a new channel after replacing a queue."},
	{400, "not recognised policy settings", "A policy's keys have no x- in front: message-ttl, not x-message-ttl. Not every argument has a key, and an operator policy takes fewer still.", "Drop the x-, and check the spelling. Give a queue's type and maximum priority when you declare it."},
	{400, "should be regular expression", "A policy's pattern is a regular expression, in which * repeats what stands before it and brackets come in pairs.", "Write .* for every name, or ^jobs for those that begin with jobs."},
	{400, "is not a valid", "The key is known, but its value has the wrong type or is out of range.", "Give limits and times as whole numbers without quotes, and names as text."},
	{400, "", "A policy needs at least one key, and a kind of thing to apply to.", "Correct what the broker names."},
}

// WireRemedies are for what only a real client meets, on its connection to the server.
var WireRemedies = []Remedy{
	{0, "missed heartbeats", "Its library sent nothing for twice the heartbeat timeout.", "Do long work off the connection's thread, or raise the timeout."},
	{0, "has not read from its socket", "The client was sent more than it took.", "Set a prefetch count and ack by hand, and it gets no more than it can take."},
	{0, "without connection.close", "The program ended or crashed, or the network broke. What it had not acked is delivered again.", "Close the connection before the program ends, and reconnect after a loss."},
	{320, "shutdown", "The broker stopped or restarted.", "Reconnect, and open channels and start consumers again."},
	{320, "", "An operator closed the connection. What it had not acked is delivered again.", "Reconnect, and open channels and start consumers again."},
	{403, "Login was refused", "The broker does not accept this user and password.", "Check both in the connection's URL, where special characters must be percent-encoded."},
	{501, "frame_too_large", "A frame was larger than the frame_max that both sides agreed on. Properties and headers must fit into one.", "Move large headers into the body, or ask for a larger frame_max."},
	{501, "", "The bytes that arrived are not an AMQP frame.", "Do not let two threads write to one connection at once, and check that nothing else writes to its socket."},
	{502, "", "The login's response does not have the form that its mechanism asks for.", "Use PLAIN, with a user and a password."},
	{503, "authentication mechanism", "The broker does not offer this way to log in.", "Use PLAIN, with a user and a password."},
	{503, "", "The client sent a method that a broker does not take.", "Use a library for AMQP 0-9-1, and keep it up to date."},
	{504, "second 'channel.open'", "The client opened a channel whose number is in use.", "Let the library choose the numbers, and wait for a close to finish before using one again."},
	{504, "expected 'channel.open'", "The client used a channel that is not open, often one that an earlier error has closed.", "Look for that error, and open a new channel after it."},
	{504, "", "The client sent a method on the wrong channel, or before the connection was open.", "Wait for the connection to open, and then open a channel."},
	{505, "", "A publish is several frames in a row, and these came out of order.", "Give each thread a channel of its own."},
	{506, "too many queues", "What has been declared takes more memory than the broker allows.", "Delete what is unused, or make it exclusive or auto-delete."},
	{506, "", "The broker ran short of memory, and closed the connection that held the most.", "Close unused channels, commit sooner, and set a prefetch count."},
	{530, "has reached the negotiated channel_max", "The connection has as many channels as it may.", "Keep a channel for many messages, and close those that are done."},
	{530, "negotiated", "The client asked for a limit outside the range that the broker allows.", "Leave frame_max and channel_max at the library's defaults."},
	{530, "access to vhost", "The broker cannot open this virtual host.", "Check the path of the connection's URL, or use a virtual host that exists."},
	{540, "immediate=true", "RabbitMQ does not have the immediate flag.", `Clear it. An expiration of "0" drops a message that no consumer can take at once.`},
	{540, "prefetch_size", "RabbitMQ limits deliveries by their number, never by their size.", "Pass 0 as the size to basic.qos, and set the count."},
	{540, "active=false", "RabbitMQ does not let a client pause a channel with channel.flow.", "Cancel the consumer instead, or set a prefetch count."},
	{540, "which a plugin provides", "amqplay has only the built-in types of exchange. RabbitMQ has this one if its plugin is enabled.", "Use a real broker for it. A delay needs no plugin: see x-message-ttl."},
	{540, "not simulated", "RabbitMQ does this, and amqplay does not.", "Run this part against a real broker."},
}

// Advice says what a refusal means and how to avoid it, or nothing if it is unknown.
func Advice(err *sim.Error) string {
	// A phrase says more than a code alone. The wire's come first, as their texts hold few names that could be taken for another's phrase.
	for _, byPhrase := range []bool{true, false} {
		for _, r := range slices.Concat(WireRemedies, Remedies) {
			if r.Code == err.Code && (r.Phrase != "") == byPhrase && strings.Contains(err.Text, r.Phrase) {
				return r.Meaning + " " + r.Fix
			}
		}
	}
	return when(strings.HasSuffix(err.Text, "..."), "The broker cut its text short before it said what is wrong. Use a shorter name to see all of it.")
}

// Refusal gives the broker's text and the advice on it, as sentences.
func Refusal(err *sim.Error) string { return join(stop(Error(err)), Advice(err)) }
