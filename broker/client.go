package broker

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/explain"
)

// client is what a client says of itself.
type client struct {
	name      string // not yet unique
	anonymous bool   // whether that is only its library's
	platform  string // such as "Python 3.13"

	// Its capabilities: what it can be told.
	consumerCancelNotify, connectionBlocked, authenticationFailureClose bool
}

func describeClient(properties sim.Table) client {
	platform, _ := text(properties, "platform")
	capabilities, _ := properties["capabilities"].(sim.Table)
	has := func(name string) bool { return capabilities[name] == true }
	name, named := text(properties, "connection_name")
	return client{
		name:                       clientName(properties),
		anonymous:                  !named || name == "",
		platform:                   strings.Clone(explain.Shorten(platform, 60)),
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

// Two programs that give no name may have nothing in common but their library. So many of those are told apart
// before a name is used again, which keeps the picture small when one program is run over and over.
const anonymousNames = 6

// freeName makes a client's name unique with a number. One that names itself is the same client again when it reconnects.
func (v *VHost) freeName(c *client) string {
	var best string
	for n := 1; best == "" || c.anonymous && n <= anonymousNames; n++ {
		name := c.name
		if n > 1 {
			name += " " + strconv.Itoa(n)
		}
		if v.conns[name] == nil && !v.reserved[name] && (best == "" || slices.Index(v.lastNames, name) < slices.Index(v.lastNames, best)) {
			best = name
		}
	}
	if c.anonymous {
		const remembered = 8 * anonymousNames
		v.lastNames = slices.DeleteFunc(v.lastNames, func(name string) bool { return name == best })
		v.lastNames = append(v.lastNames[max(len(v.lastNames)-remembered, 0):], best)
	}
	return best
}
