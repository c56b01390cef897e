package explain

import (
	"strings"

	"github.com/amqplay/amqplay/sim"
)

// Remedy is what a kind of refusal means, and how to avoid it.
type Remedy struct {
	Code    int
	Phrase  string // by which the broker's text is recognised
	Meaning string
	Fix     string
}

// Remedies are tried in order.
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
	{404, "", "Nothing of that name exists at this moment.", "Declare it first, or check the spelling."},
	{403, "reserved prefix", "Names that begin with amq. are the broker's own.", "Choose another name."},
	{403, "system exchange", "The amq.* exchanges are part of every virtual host.", "Unbind from it instead."},
	{403, "default exchange", "The default exchange binds every queue by its name, and cannot be changed.", "Use an exchange of your own."},
	{403, "internal", "An internal exchange takes messages only from other exchanges.", "Publish to an exchange that is bound to it."},
	{403, "exclusive use", "An exclusive consumer allows no other on its queue.", "Cancel the other consumer, or drop the exclusive flag."},
	{405, "single active", "A quorum queue with a single active consumer serves only that consumer.", "Consume instead of getting."},
	{405, "", "An exclusive queue belongs to the connection that declared it.", "Use it from that connection, or do not make it exclusive."},
	{530, "consumer tag", "The channel already has a consumer with this tag.", "Use another tag, or let the library make one."},
	{540, "quorum", "A quorum queue cannot be deleted on a condition.", "Delete it without if_unused and if_empty."},
	{541, "", "The broker failed while it reported another error, whose text was too long for AMQP.", "Use shorter names."},
	{400, "", "A policy's keys are the names of arguments without the x-, and x-max-priority is not among them.", "Correct what the broker names."},
}

// Advice says what a refusal means and how to avoid it, or nothing if it is unknown.
func Advice(err *sim.Error) string {
	for _, r := range Remedies {
		if r.Code == err.Code && strings.Contains(err.Text, r.Phrase) {
			return r.Meaning + " " + r.Fix
		}
	}
	return ""
}

// Refusal gives the broker's text and the advice on it, as sentences.
func Refusal(err *sim.Error) string { return join(stop(Error(err)), Advice(err)) }
