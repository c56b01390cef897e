//go:build !wasm

package main

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	amqp "github.com/rabbitmq/amqp091-go"
)

// say prints a line with the time on the scenario's clock.
func (r *replay) say(format string, args ...any) {
	var at time.Duration
	if !r.start.IsZero() {
		at = time.Since(r.start)
	}
	line := fmt.Sprintf(format, args...)
	for i, name := range r.named { // they differ from run to run
		line = strings.ReplaceAll(line, name, fmt.Sprint("amq.gen-", i+1))
	}
	if strings.ContainsFunc(line, unicode.IsControl) {
		line = fmt.Sprintf("%q", line)
	}
	fmt.Printf("%5.1fs  %s\n", at.Seconds(), line)
}

// describe gives a delivery's body, and what decided its way.
func describe(d amqp.Delivery) string {
	text := fmt.Sprintf("%q", d.Body)
	if d.Priority > 0 {
		text += fmt.Sprint(", priority ", d.Priority)
	}
	if d.Redelivered {
		text += ", redelivered"
	}
	deaths, _ := d.Headers["x-death"].([]any)
	for _, entry := range deaths {
		if death, ok := entry.(amqp.Table); ok {
			text += fmt.Sprintf(", x-death: %v in %v (count %v)", death["reason"], death["queue"], death["count"])
		}
	}
	return text
}
