// Package wire_test plays scripts of AMQP methods against the server, and compares what comes
// back with what RabbitMQ sent. The README of the folder above describes the files.
package wire_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/broker"
	"github.com/amqplay/amqplay/broker/wire"
	"github.com/amqplay/amqplay/broker/wire/wiretest"
	"github.com/amqplay/amqplay/sim"
)

func TestTheServerAnswersAsRabbitMQDid(t *testing.T) {
	for _, file := range []string{"rules.txt", "random.txt"} {
		for script := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile(file)))), "\n\n") {
			title, lines, _ := strings.Cut(script, "\n")
			name, _, _ := strings.Cut(strings.TrimPrefix(title, "# "), ":")
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { play(t, lines) })
			})
		}
	}
}

func play(t *testing.T, script string) {
	t.Helper()
	server := broker.New(broker.Config{})
	t.Cleanup(func() { server.Close() })
	clients := map[string]*client{}
	for step := range strings.SplitSeq(script, "\n>") {
		lines := strings.Split(step, "\n")
		sent := parse(">" + strings.TrimPrefix(lines[0], ">"))
		if c := clients[sent.connection]; c == nil || c.closed {
			clients[sent.connection] = connect(t, server, sent.connection)
		}
		clients[sent.connection].send(sent)
		synctest.Wait()

		var got, want []command
		for _, c := range clients {
			got = append(got, c.drain()...)
		}
		slices.SortStableFunc(got, racing)
		for _, line := range lines[1:] {
			want = append(want, parse(line))
		}
		if diff := gocmp.Diff(texts(want), texts(got)); diff != "" {
			t.Fatalf("after%s (-RabbitMQ +amqplay):\n%s", lines[0], diff)
		}
	}
}

type command struct {
	connection string
	channel    uint16
	method     wire.Method
	content    sim.Publishing
}

func parse(line string) command {
	words := append(strings.SplitN(line, " ", 4), "{}")
	c := command{connection: words[1][:1], channel: uint16(must(strconv.Atoi(words[1][1:]))), method: wire.New(wire.Lookup(words[2]))}
	fields := causeByName.ReplaceAllStringFunc(words[3], func(field string) string {
		return fmt.Sprintf(`"Cause":%d`, uint32(wire.Lookup(causeByName.FindStringSubmatch(field)[1])))
	})
	var content struct {
		Body       string
		Padding    int
		Properties sim.Properties
		Empty      sim.PropertyFlags
	}
	check(cmp.Or(json.Unmarshal([]byte(fields), c.method), json.Unmarshal([]byte(fields), &content)))
	c.content = sim.Publishing{Body: content.Body, Padding: content.Padding, Properties: content.Properties, Empty: content.Empty}
	return c
}

var (
	causeByName = regexp.MustCompile(`"Cause":"([a-z.-]+)"`)
	madeName    = regexp.MustCompile(`(amq\.(gen|ctag))-[\w-]{22}`)
	deathTime   = regexp.MustCompile(`("time":\{"\$timestamp":)\d+`)
)

// texts writes commands for comparison, without what differs from run to run.
func texts(commands []command) (lines []string) {
	for _, c := range commands {
		line := fmt.Sprintf("%s%d %s %s", c.connection, c.channel, wire.Name(c.method), must(json.Marshal(c.method)))
		if p := &c.content; wire.HasContent(c.method) {
			line += fmt.Sprintf(" %s %v %q %d", must(json.Marshal(p.Properties)), p.Empty.Names(), strings.TrimRight(p.Body, "."), p.BodySize())
		}
		lines = append(lines, deathTime.ReplaceAllString(madeName.ReplaceAllString(line, "$1-*"), "${1}0"))
	}
	return lines
}

// racing orders what one step sets off, which on RabbitMQ comes in any order.
func racing(a, b command) int {
	rank := map[string]int{"basic.return": 1, "basic.ack": 2, "basic.nack": 2, "basic.deliver": 3, "basic.cancel": 4, "channel.close": 5}
	return cmp.Or(cmp.Compare(a.connection, b.connection), cmp.Compare(a.channel, b.channel), rank[wire.Name(a.method)]-rank[wire.Name(b.method)])
}

// client opens a channel at its first use, and again after a close.
type client struct {
	*wiretest.Client
	name   string
	heard  chan *wire.Command
	open   map[uint16]bool
	closed bool
}

func connect(t *testing.T, server *broker.Server, name string) *client {
	t.Helper()
	c := &client{Client: wiretest.New(t, must(server.Dial("", ""))), name: name, heard: make(chan *wire.Command, 1000), open: map[uint16]bool{}}
	c.Handshake(wiretest.Guest())
	go func() {
		for got := c.Receive(); got.Method != nil; got = c.Receive() {
			c.heard <- got
		}
	}()
	return c
}

func (c *client) send(sent command) {
	if sent.channel != 0 && !c.open[sent.channel] {
		c.Send(sent.channel, &wire.ChannelOpen{})
		<-c.heard
		c.open[sent.channel] = true
	}
	if publish, ok := sent.method.(*wire.BasicPublish); ok {
		check(c.Publish(sent.channel, publish, sent.content, 1))
	} else {
		c.Send(sent.channel, sent.method)
	}
}

// drain returns what has come, and answers the closes among it.
func (c *client) drain() (got []command) {
	for len(c.heard) > 0 {
		h := <-c.heard
		got = append(got, command{c.name, h.Channel, h.Method, sim.Publishing{Properties: h.Header.Properties, Empty: h.Header.Empty(), Body: h.Body}})
		switch h.Method.(type) {
		case *wire.ChannelClose:
			c.Send(h.Channel, &wire.ChannelCloseOK{})
			c.open[h.Channel] = false
		case *wire.ChannelCloseOK:
			c.open[h.Channel] = false
		case *wire.ConnectionClose:
			c.Send(0, &wire.ConnectionCloseOK{})
			c.closed = true
		case *wire.ConnectionCloseOK:
			c.closed = true
		}
	}
	return got
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
