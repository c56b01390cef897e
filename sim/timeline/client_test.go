package timeline_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim/scenario/scenariotest"
	"github.com/amqplay/amqplay/sim/timeline"
)

func describe(c *timeline.Client) string {
	var words []string
	for word, holds := range map[string]bool{"open": c.Open && !c.Blocked, "blocked": c.Blocked, "gone": !c.Open && !c.Dropped(), "dropped": !c.Open && c.Dropped()} {
		if holds {
			words = append(words, word)
		}
	}
	for _, ch := range c.Channels {
		words = append(words, fmt.Sprintf("%d(mode %d, prefetch %d/%d, consumers %d, unacked %d, tx %d+%d)",
			ch.Number, ch.Mode, ch.Prefetch, ch.GlobalPrefetch, ch.Consumers, ch.Unacked, len(ch.Uncommitted), len(ch.Settling)))
	}
	return strings.Join(words, " ")
}

func TestAClientKnowsItsChannels(t *testing.T) {
	const (
		plain      = "1(mode 0, prefetch 0/0, consumers 0, unacked 0, tx 0+0)"
		confirming = "2(mode 1, prefetch 0/0, consumers 0, unacked 0, tx 0+0)"
		working    = "1(mode 0, prefetch 1/0, consumers 1, unacked 1, tx 0+0)"
	)
	tl := timeline.New(scenariotest.Tour(t))
	for _, c := range []struct {
		second       time.Duration
		client, want string
	}{
		{1, "admin", "open " + plain},
		{1, "billing", "open " + working + " 2(mode 0, prefetch 0/1, consumers 1, unacked 1, tx 0+0)"},
		{2, "billing", "open " + working}, // the other channel's consumer had the same tag
		{3, "shop", "open " + plain + " " + confirming + " 3(mode 2, prefetch 0/0, consumers 0, unacked 0, tx 2+0)"},
		{3, "127.0.0.1:50412", "open 1(mode 2, prefetch 0/0, consumers 0, unacked 2, tx 0+2)"},
		{4, "127.0.0.1:50412", "gone"},
		{6, "shop", "blocked " + plain + " " + confirming},
		{7, "shop", "open " + plain + " " + confirming},
		{7, "mailer", "dropped"},
		{7, "billing", "dropped"},
	} {
		tl.Seek(c.second*time.Second, math.MaxInt32)
		if got := describe(tl.State().Client(c.client)); got != c.want {
			t.Errorf("%s at %d s:\n got %s\nwant %s", c.client, c.second, got, c.want)
		}
		if alarm := tl.State().Alarm; alarm != (c.second == 6) {
			t.Errorf("at %d s the alarm is %t", c.second, alarm)
		}
	}
}
