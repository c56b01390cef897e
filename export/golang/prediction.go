package golang

import (
	"fmt"
	"strings"

	"github.com/amqplay/amqplay/export/plan"
	"github.com/amqplay/amqplay/sim/scenario"
)

// prediction returns the line that the harness prints for an observation, or "".
func prediction(a *plan.Action, o *scenario.Observation) string {
	switch o.Event {
	case scenario.Delivered:
		return o.Client + " received " + o.Body
	case scenario.GetOK:
		if a.Drain {
			return "left in " + o.Queue + ": " + o.Body
		}
		return o.Client + " got " + o.Body
	case scenario.GetEmpty:
		if !a.Drain {
			return o.Client + " got nothing"
		}
	case scenario.DeclareOK:
		return fmt.Sprintf("%s counted %d ready, %d consuming", o.Client, o.MessageCount, o.ConsumerCount)
	case scenario.PurgeOK, scenario.DeleteOK:
		return fmt.Sprintf("%s discarded %d", o.Client, o.MessageCount)
	case scenario.Returned:
		return fmt.Sprintf("%s had %s returned: %d %s", o.Client, o.Body, o.Code, o.Text)
	case scenario.Nacked:
		return fmt.Sprintf("%s had %s nacked", o.Client, o.Body)
	case scenario.Cancelled:
		return o.Client + " was cancelled by the broker"
	case scenario.Refused:
		return fmt.Sprintf("%s was refused: %d %.160s", o.Client, o.Code, strings.Join(strings.Fields(strings.ReplaceAll(o.Text, " in vhost '/'", "")), " "))
	}
	return ""
}
