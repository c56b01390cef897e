package broker_test

import (
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/amqplay/amqplay/broker"
	"github.com/amqplay/amqplay/broker/wire"
	"github.com/amqplay/amqplay/broker/wire/wiretest"
	"github.com/amqplay/amqplay/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig is a server under test.
type rig struct {
	*broker.Server
	*testing.T
	log logBuffer
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func newRig(t *testing.T, config broker.Config) *rig {
	t.Helper()
	r := &rig{T: t}
	if config.Log == nil {
		config.Log = &r.log
	}
	r.Server = broker.New(config)
	t.Cleanup(func() { r.Close() })
	return r
}

// inBubble runs a test on virtual time. That also fails it if a goroutine is left over.
func inBubble(t *testing.T, config broker.Config, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		test(newRig(t, config))
	})
}

func (r *rig) logged() string {
	synctest.Wait()
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	return r.log.text.String()
}

func (r *rig) expectLogged(text string) {
	r.Helper()
	if log := r.logged(); !strings.Contains(log, text) {
		r.Errorf("no %q in the log:\n%s", text, log)
	}
}

func (r *rig) dial() *wiretest.Client { return wiretest.New(r.T, must(r.Dial("", ""))) }

func (r *rig) dialTCP() *wiretest.Client {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = r.Serve(listener) }()
	return wiretest.New(r.T, must(net.Dial("tcp", listener.Addr().String())))
}

// connect returns a client in memory whose channel 1 is open.
func (r *rig) connect(changes ...func(*wiretest.Login)) *wiretest.Client {
	r.Helper()
	return r.login(r.dial(), changes...)
}

func (r *rig) login(c *wiretest.Client, changes ...func(*wiretest.Login)) *wiretest.Client {
	r.Helper()
	login := wiretest.Guest()
	for _, change := range changes {
		change(&login)
	}
	if answer := c.Handshake(login); answer == nil || wire.Name(answer) != "connection.open-ok" {
		r.Fatalf("the handshake ended with %+v", answer)
	}
	call[*wire.ChannelOpenOK](c, &wire.ChannelOpen{})
	return c
}

func in(vhost string) func(*wiretest.Login) { return func(l *wiretest.Login) { l.VHost = vhost } }

func with(property string, value any) func(*wiretest.Login) {
	return func(l *wiretest.Login) { l.Start.ClientProperties[property] = value }
}

// call sends a method on channel 1, and reads the answer.
func call[Answer wire.Method](c *wiretest.Client, m wire.Method) Answer {
	c.Send(1, m)
	return wiretest.Expect[Answer](c)
}

func declare(c *wiretest.Client, queue string, arguments sim.Table) (ready int) {
	return int(call[*wire.QueueDeclareOK](c, &wire.QueueDeclare{Queue: queue, Durable: true, Arguments: arguments}).MessageCount)
}

func publish(c *wiretest.Client, queue string, size, times int) error {
	return c.Publish(1, &wire.BasicPublish{RoutingKey: queue}, sim.Publishing{Padding: size}, times)
}

// expectClose skips to a connection.close, and checks its text.
func (r *rig) expectClose(c *wiretest.Client, text string) *wire.ConnectionClose {
	r.Helper()
	for got := c.Receive(); got.Method != nil; got = c.Receive() {
		if m, ok := got.Method.(*wire.ConnectionClose); ok {
			if !strings.Contains(m.ReplyText, text) {
				r.Errorf("closed with %+v, want %q", m, text)
			}
			return m
		}
	}
	r.Fatalf("the connection ended without %q", text)
	return nil
}

func (r *rig) host() *broker.VHost { return must(r.VHost("/")) }

// ready counts the messages that wait in the queue q.
func (r *rig) ready() int {
	contents, _ := r.host().Peek("q")
	return len(contents.Ready)
}

func (r *rig) names() string {
	var names []string
	for _, c := range r.host().Connections() {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}

// expectServing checks that a newcomer can pass a message through a virtual host.
func (r *rig) expectServing(vhost string) {
	r.Helper()
	c := r.connect(in(vhost))
	declare(c, "bystander", nil)
	_ = publish(c, "bystander", 10, 1)
	call[*wire.BasicGetOK](c, &wire.BasicGet{Queue: "bystander", NoAck: true})
}
