package broker

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"

	"github.com/amqplay/amqplay/broker/wire"
	"github.com/amqplay/amqplay/sim"
)

// credentials reads a login. Its errors never show the response, which holds a password.
func credentials(m *wire.ConnectionStartOK) (user, password string, err error) {
	var ok bool
	switch m.Mechanism {
	case "PLAIN":
		user, password, ok = plain(m.Response)
	case "AMQPLAIN":
		user, password, ok = amqplain(m.Response)
	default:
		return "", "", wire.Refusal(wire.CommandInvalid, m, fmt.Sprintf("unknown authentication mechanism '%s'", m.Mechanism))
	}
	if !ok || len(user) > 255 {
		return "", "", wire.Refusal(wire.SyntaxError, m, "the response for "+m.Mechanism+" must hold a user of at most 255 bytes, and a password")
	}
	return user, password, nil
}

func plain(response string) (user, password string, ok bool) {
	parts := strings.Split(response, "\x00")
	if len(parts) != 3 || parts[0] != "" {
		return "", "", false
	}
	return strings.Clone(parts[1]), parts[2], true
}

func amqplain(response string) (user, password string, ok bool) {
	fields, err := wire.ParseFields([]byte(response))
	user, hasUser := text(fields, "LOGIN")
	password, hasPassword := text(fields, "PASSWORD")
	return user, password, err == nil && hasUser && hasPassword
}

// text reads a field that a client may send as a string or as bytes.
func text(t sim.Table, name string) (value string, ok bool) {
	if data, ok := t[name].([]byte); ok {
		return string(data), true
	}
	value, ok = t[name].(string)
	return value, ok
}

// accepts compares hashes, so that the time it takes tells nothing of the password, not even its length.
func (s *Server) accepts(password string) bool {
	want, got := sha256.Sum256([]byte(s.config.Password)), sha256.Sum256([]byte(password))
	return s.config.Password == "" || subtle.ConstantTimeCompare(want[:], got[:]) == 1
}

func (c *conn) refuseLogin(mechanism, user string) {
	c.report(fmt.Sprintf("the password for the user %.60q is not the one that the broker was started with.", user))
	if c.client.authenticationFailureClose {
		c.sendClose(wire.Refusal(sim.AccessRefused, nil, "Login was refused using authentication mechanism "+mechanism+". For details see the broker logfile."))
	} else {
		c.hangUp()
	}
}
