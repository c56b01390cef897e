package view

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/sim/timeline"
)

func connected(c *timeline.Client) bool { return c != nil }

func (v *View) connections() app.UI { return section("Connections") }
