package broker

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
)

// client is what a client says of itself.
type client struct {
	name string // not yet unique

	// Its capabilities: what it can be told.
	consumerCancelNotify, connectionBlocked, authenticationFailureClose bool
}

func describeClient(properties sim.Table) client {
	capabilities, _ := properties["capabilities"].(sim.Table)
	has := func(name string) bool { return capabilities[name] == true }
	return client{
		name:                       clientName(properties),
		consumerCancelNotify:       has("consumer_cancel_notify"),
		connectionBlocked:          has("connection.blocked"),
		authenticationFailureClose: has("authentication_failure_close"),
	}
}

// clientName is the connection's own name, or else a word for its library.
func clientName(properties sim.Table) string {
	words := func(field string) []string {
		value, _ := text(properties, field)
		return strings.FieldsFunc(strings.ToValidUTF8(value, " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	}
	name := strings.Join(words("connection_name"), " ")
	for _, word := range [][]string{words("product"), words("platform")} {
		// Many a product is just "RabbitMQ" or "AMQP 0.9.1 Client".
		if name == "" && len(word) > 0 && word[0] != "RabbitMQ" && word[0] != "AMQP" {
			name = strings.ToLower(word[0])
		}
	}
	return strings.Clone(explain.Shorten(cmp.Or(name, "client"), 60)) // characters, which leaves bytes for a number
}

// freeName adds the lowest number that makes a name unique. So a program that reconnects is the same client again.
func (v *VHost) freeName(base string) string {
	name := base
	for n := 2; v.conns[name] != nil || v.reserved[name]; n++ {
		name = base + " " + strconv.Itoa(n)
	}
	return name
}
