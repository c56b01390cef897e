package golang

import (
	"fmt"
	"strings"

	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/sim/scenario"
)

// prediction returns the line that the harness prints for a sight, or "".
func prediction(a *plan.Action, s plan.Sight) string {
	switch s.Event {
	case scenario.Delivered:
		return s.Client + " received " + s.Message
	case scenario.GetOK:
		if a.Drain {
			return "left in " + s.Queue + ": " + s.Message
		}
		return s.Client + " got " + s.Message
	case scenario.GetEmpty:
		if !a.Drain {
			return s.Client + " got nothing"
		}
	case scenario.DeclareOK:
		return fmt.Sprintf("%s counted %d ready, %d consuming", s.Client, s.MessageCount, s.ConsumerCount)
	case scenario.PurgeOK, scenario.DeleteOK:
		return fmt.Sprintf("%s discarded %d", s.Client, s.MessageCount)
	case scenario.Returned:
		return fmt.Sprintf("%s had %s returned: %d %s", s.Client, s.Message, s.Code, s.Text)
	case scenario.Nacked:
		return fmt.Sprintf("%s had %s nacked", s.Client, s.Message)
	case scenario.Cancelled:
		return s.Client + " was cancelled by the broker"
	case scenario.Refused:
		return fmt.Sprintf("%s was refused: %d %.160s", s.Client, s.Code, strings.Join(strings.Fields(strings.ReplaceAll(s.Text, " in vhost '/'", "")), " "))
	}
	return ""
}
