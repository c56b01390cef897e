package golang

import (
	"fmt"
	"strings"

	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// prediction returns the line that the harness prints for a sight, or "".
func prediction(a *plan.Action, s plan.Sight) string {
	switch s.Event {
	case scenario.Delivered:
		return s.Client + " received " + describe(s)
	case scenario.GetOK:
		if a.Drain {
			return "left in " + s.Queue + ": " + describe(s)
		}
		return s.Client + " got " + describe(s)
	case scenario.GetEmpty:
		if !a.Drain {
			return s.Client + " got nothing"
		}
	case scenario.DeclareOK:
		return fmt.Sprintf("%s counted %d ready, %d consuming", s.Client, s.MessageCount, s.ConsumerCount)
	case scenario.PurgeOK, scenario.DeleteOK:
		return fmt.Sprintf("%s discarded %d", s.Client, s.MessageCount)
	case scenario.Returned:
		return fmt.Sprintf("%s had %q returned: %d %s", s.Client, s.Message.Body, s.Code, s.Text)
	case scenario.Nacked:
		return fmt.Sprintf("%s had %q nacked", s.Client, s.Message.Body)
	case scenario.Cancelled:
		return s.Client + " was cancelled by the broker"
	case scenario.Refused:
		return fmt.Sprintf("%s was refused: %d %.160s", s.Client, s.Code, strings.Join(strings.Fields(strings.ReplaceAll(s.Text, " in vhost '/'", "")), " "))
	}
	return ""
}

// describe is the harness's describe, for a predicted delivery.
func describe(s plan.Sight) string {
	text := quote(s.Message.Body)
	if s.Message.Priority > 0 {
		text += fmt.Sprint(", priority ", s.Message.Priority)
	}
	if s.Redelivered {
		text += ", redelivered"
	}
	deaths, _ := s.Message.Headers["x-death"].([]any)
	for _, entry := range deaths {
		if death, ok := entry.(sim.Table); ok {
			text += fmt.Sprintf(", x-death: %v in %v (count %v)", death["reason"], death["queue"], death["count"])
		}
	}
	return text
}
