package app

import (
	"fmt"
	"strconv"
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/player"
	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

// scrubberSteps is the resolution of the scrubber.
const scrubberSteps = 1000

func (w *workbench) transportControls() (actions, inputs) {
	// With no side panel, a selection's caption would hide those of the events.
	narrated := func(move func()) func(string) {
		return func(string) {
			if move(); w.compact() {
				w.Select(scenario.Node{}, "")
			}
		}
	}
	return actions{
			"play": narrated(func() {
				if ended := w.Now() == w.StopAt || w.StopAt == 0 && w.AtRest(); ended && w.Now() > 0 && !w.Playing && !w.Seeking() {
					w.Restart()
				}
				w.Toggle()
			}),
			"forward": narrated(func() { w.Forward() }),
			"back":    narrated(func() { w.Back() }),
			"restart": narrated(func() { w.Restart() }),
			"deadline": plain(func() {
				if !w.NextDeadline() {
					w.notice.text = "No message runs out of time in the next minute."
				}
			}),
		}, inputs{
			"speed": func(_, value string) { w.Speed, _ = strconv.ParseFloat(value, 64) },
			"scrub": func(_, value string) { w.scrub(value) },
		}
}

func (w *workbench) transport() app.UI {
	play := iconButton("Play", "play", "play")
	if w.Playing {
		play = iconButton("Pause", "play", "pause")
	}
	now, length := w.Now(), w.Length()
	if w.Seeking() {
		now = w.Sought()
	}
	position, clock := int(scrubberSteps*float64(now)/float64(max(length, now, 1))), explain.Clock(now)
	return app.Div().Class("transport").Role("group").Aria("label", "Playback").Body(
		iconButton("Back to the start", "restart", "restart"),
		iconButton("Step back", "back", "back"),
		play.Class("primary"),
		iconButton("Step forward", "forward", "forward"),
		iconButton("Jump to the next deadline", "deadline", "deadline"),
		app.Div().Class("scrubber").Body(
			remember(key(position, w.Position() > 0, w.edits, length), w.marks),
			app.Input().Type("range").Max(scrubberSteps).Value(position).DataSet("input", "scrub").Aria("label", "Time").Aria("valuetext", clock),
		),
		app.Span().Class("clock").Text(clock),
		remember(key(w.Speed), w.speeds),
	)
}

func (w *workbench) speeds() app.UI {
	return app.Select().DataSet("input", "speed").Aria("label", "Speed").Body(
		app.Range(player.Speeds).Slice(func(i int) app.UI {
			speed := player.Speeds[i]
			return option(fmt.Sprint(speed, "×"), fmt.Sprint(speed), speed == w.Speed)
		}),
	)
}

// marks shows when things have happened. The future stays hidden, to be predicted.
func (w *workbench) marks() app.UI {
	paths := map[string]string{}
	for _, m := range w.Marks(100) {
		paths[toneOf(m.Kind)] += "M" + strconv.Itoa(int(m.Share*scrubberSteps)) + " 0v6"
	}
	tones := []string{"plain", "good", "bad"}
	return svg("svg").Class("marks").Attr("viewBox", "0 0 1000 6").Attr("preserveAspectRatio", "none").Aria("hidden", "true").Body(
		app.Range(tones).Slice(func(i int) app.UI { return svg("path").Class(tones[i]).Attr("d", paths[tones[i]]) }),
	)
}

func (w *workbench) scrub(value string) {
	position, _ := strconv.Atoi(value)
	w.Playing = false
	w.JumpTo(time.Duration(float64(w.Length()) * float64(position) / scrubberSteps).Round(time.Millisecond))
}
