package broker_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/amqplay/amqplay/broker"
	"github.com/amqplay/amqplay/broker/wire"
	"github.com/amqplay/amqplay/broker/wire/wiretest"
	"github.com/amqplay/amqplay/sim/live"
	"github.com/amqplay/amqplay/sim/scenario"
)

func TestAnotherProtocolIsToldWhichIsSpoken(t *testing.T) {
	inBubble(t, broker.Config{}, func(r *rig) {
		for header, advice := range map[string]string{
			"GET / HT": "this port is for AMQP", "AMQP\x03\x01\x00\x00": "only 0-9-1", "\x16\x03\x01\x02\x00\x01\x00\x01": "amqps://", "\x1b[2Jboom": `"\x1b[2Jboom"`,
		} {
			c := r.dial()
			must(io.WriteString(c.Conn, header[:4]))
			go func() { _, _ = io.WriteString(c.Conn, header[4:]) }()
			if answer := must(io.ReadAll(c.Conn)); string(answer) != wire.ProtocolHeader {
				r.Errorf("%q: %q", header, answer)
			}
			r.expectLogged(advice)
		}
	})
}

func TestAHandshakeMustEndInTime(t *testing.T) {
	inBubble(t, broker.Config{}, func(r *rig) {
		start := time.Now()
		if got := r.dial().Receive(); got.Method != nil || time.Since(start) != 10*time.Second {
			r.Error(got, time.Since(start))
		}
		r.expectLogged("handshake was not finished")
	})
}

func TestLogins(t *testing.T) {
	type login = wiretest.Login
	amqplain := func(password string) func(*login) {
		return func(l *login) {
			l.Start.Mechanism, l.Start.Response = "AMQPLAIN", "\x05LOGINS\x00\x00\x00\x03ann\x08PASSWORDS\x00\x00\x00\x05"+password
		}
	}
	inBubble(t, broker.Config{Password: "guest"}, func(r *rig) {
		for i, c := range []struct {
			change func(*login)
			want   string
		}{
			{amqplain("guest"), "open"},
			{func(l *login) { l.Start.Response = "\x00anyone\x00guest" }, "open"},
			{amqplain("s3cr3"), "ACCESS_REFUSED - Login was refused using authentication mechanism AMQPLAIN"},
			{func(l *login) { l.Start.Response = "\x00guest\x00" }, "ACCESS_REFUSED"},
			{func(l *login) { l.Start.Response, l.Start.ClientProperties = "\x00guest\x00s3cr3", nil }, "hung up"},
			{func(l *login) { l.Start.Response = "s3cr3" }, "SYNTAX_ERROR"},
			{func(l *login) { l.Start.Mechanism = "EXTERNAL" }, "unknown authentication mechanism 'EXTERNAL'"},
			{func(l *login) { l.Tune.FrameMax = 4096 }, "frame_max = 4096 is lower than the minimum allowed value (8192)"},
			{func(l *login) { l.Tune.FrameMax = 0 }, "frame_max = 0 (no limit) is higher"},
			{func(l *login) { l.Tune.ChannelMax = 2048 }, "channel_max = 2048 is higher than the maximum allowed value (2047)"},
			{in(""), "1 to 255 bytes"},
		} {
			l := wiretest.Guest()
			c.change(&l)
			got := "hung up"
			switch answer := r.dial().Handshake(l).(type) {
			case *wire.ConnectionOpenOK:
				got = "open"
			case *wire.ConnectionClose:
				got = answer.ReplyText
			}
			if !strings.Contains(got, c.want) {
				r.Errorf("%d: got %s, want %s", i, got, c.want)
			}
		}
		if users := r.host().Connections(); users[0].User != "ann" || strings.Contains(r.logged(), "s3cr3") {
			r.Error(users, r.logged())
		}
	})
}

func TestNames(t *testing.T) {
	inBubble(t, broker.Config{}, func(r *rig) {
		pika := with("product", "Pika Python Client Library")
		r.connect(pika)
		r.connect(pika)
		r.connect(with("product", "RabbitMQ"), with("platform", "Java"))
		r.connect(with("connection_name", broker.Operator))
		r.connect(with("connection_name", " a\x1b\xff\n\u202eb"))
		r.connect()
		const want = "a b, client, java, operator 2, pika, pika 2"
		if r.names() != want {
			r.Error(r.names())
		}
	})
}

func TestHeartbeats(t *testing.T) {
	inBubble(t, broker.Config{}, func(r *rig) {
		c := r.connect(func(l *wiretest.Login) { l.Tune.Heartbeat = 10 })
		for range 20 {
			last := time.Now()
			if f := must(c.ReadFrame()); !f.IsHeartbeat() || time.Since(last) > 10*time.Second {
				r.Fatal(f, time.Since(last))
			}
			must(io.WriteString(c, "\x08\x00\x00\x00\x00\x00\x00\xce"))
		}
		last := time.Now()
		if got := c.Receive(); got.Method != nil || time.Since(last) < 20*time.Second || time.Since(last) > 30*time.Second {
			r.Error(got, time.Since(last))
		}
		const why = "missed heartbeats from client, timeout: 10s"
		r.expectLogged(why)
		steps := r.host().Recording(live.Cursor{}).Scenario.Steps
		if !slices.ContainsFunc(steps, func(s scenario.Step) bool { return s.Op == scenario.Drop && s.ReplyText == why }) {
			r.Errorf("%+v", steps)
		}
	})
}

func TestOnlyANamedProgramIsTheSameClientAtOnce(t *testing.T) {
	inBubble(t, broker.Config{}, func(r *rig) {
		var got []string
		for range 8 {
			named, anonymous := r.connect(with("connection_name", "billing")), r.connect(with("product", "Pika"))
			got = append(got, strings.TrimPrefix(r.names(), "billing, "))
			named.Close()
			anonymous.Close()
			synctest.Wait()
		}
		if names := strings.Join(got, "; "); names != "pika; pika 2; pika 3; pika 4; pika 5; pika 6; pika; pika 2" {
			r.Error(names)
		}
	})
}
