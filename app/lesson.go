package app

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/library"
	"github.com/amqplay/amqplay/app/session"
)

// A lesson's text is static HTML, so that it can be read and answered before this
// program has loaded. This file brings it to life.

func (w *workbench) lessonControls() (actions, inputs) {
	return actions{
		"proceed": plain(w.Proceed),
		"check":   plain(w.Check),
		"reset": plain(func() {
			w.Reset()
			w.Follow()
			w.showVerdict()
		}),
		"copy-built": func(id string) { copyText(byID(id).Get("textContent").String(), w.control) },
	}, nil
}

func (w *workbench) connectLesson() {
	each(".predict input", func(_ int, choice app.Value) {
		if choice.Get("checked").Bool() {
			w.Predict()
		}
		on(choice, "change", func(app.Event) {
			w.Predict()
			w.acted()
		})
	})
	each(".lesson details", func(_ int, details app.Value) {
		on(details, "toggle", func(app.Event) { details.Call("scrollIntoView", map[string]any{"block": "nearest"}) })
	})
	// The link is made when it is about to be used, by any button or key.
	each("#to-playground", func(_ int, link app.Value) {
		for _, event := range []string{"pointerdown", "focus"} {
			on(link, event, func(app.Event) {
				if fragment, err := (library.Link{Scenario: w.Scenario()}).Fragment(); err == nil {
					link.Set("href", siteRoot()+"#"+fragment)
				}
			})
		}
	})
}

// showLesson makes the text follow the run. It touches the page only on a change.
func (w *workbench) showLesson() {
	l := w.Lesson
	if l == nil {
		return
	}
	w.Follow()
	article := byID("lesson")
	state := func() string { return fmt.Sprint(l.Phase, l.Cue, l.Ticks(), w.Playing, w.edits) }
	if data(article, "shown") == state() {
		return
	}
	w.edits++ // the selection may have followed a cue
	moved := data(article, "phase") != l.Phase.String()
	passed := data(article, "cue") != fmt.Sprint(l.Cue)
	asked := l.Checked && data(article, "checked") != "true"
	for name, value := range map[string]string{
		"shown": state(), "phase": l.Phase.String(), "cue": fmt.Sprint(l.Cue), "checked": fmt.Sprint(l.Checked),
	} {
		article.Get("dataset").Set(name, value)
	}
	article.Call("toggleAttribute", "data-solved", l.Phase == session.Solved)
	w.showSteps()
	w.showNote()
	w.showGoals()
	if l.Phase == session.Solved {
		w.showBuilt()
	}
	switch {
	case moved:
		w.enterPhase(article)
	case passed && l.Phase == session.Watching:
		bringIntoView(".watch")
		// A phone shows only part of the stage.
		w.ctx.Defer(func(app.Context) {
			each(".scene .selected", func(_ int, e app.Value) {
				e.Call("scrollIntoView", map[string]any{"block": "nearest", "inline": "center"})
			})
		})
	case asked && l.Phase == session.Fixing:
		bringIntoView("#verdict")
	}
}

func (w *workbench) showSteps() {
	current := map[session.Phase]int{session.Watching: 1, session.Reviewing: 1, session.Fixing: 2, session.Solved: 3}[w.Lesson.Phase]
	each(".steps li", func(i int, step app.Value) {
		step.Call("toggleAttribute", "data-done", i < current)
		step.Call("setAttribute", "aria-current", map[bool]string{true: "step", false: "false"}[i == current])
	})
}

func (w *workbench) showNote() {
	each(".notes > *", func(i int, note app.Value) { note.Set("hidden", i != w.Lesson.Cue) })
	label := "Continue"
	if w.Lesson.Phase > session.Watching {
		label = "Your turn"
	} else if w.Playing {
		label = "Skip ahead"
	}
	setText(find("[data-action=proceed]"), label)
}

func (w *workbench) showGoals() {
	each(".goals li", func(i int, goal app.Value) {
		goal.Call("toggleAttribute", "data-met", w.Lesson.Ticked(i))
		setText(goal.Call("querySelector", ".state"), when(!w.Lesson.Ticked(i), "not ")+"met: ")
	})
	// After a change, the old verdict is hidden but keeps its room. Pressing Check
	// leaves a field, which is a change, and the button must not move from under the pointer.
	if w.Lesson.Checked || w.Lesson.Phase == session.Solved {
		w.showVerdict()
	}
}

func (w *workbench) showVerdict() {
	l := w.Lesson
	room := 2 // more explanations at once would push the goals out of sight
	each(".instead", func(i int, e app.Value) {
		var instead string
		if l.Checked && i < len(l.Verdicts) && !l.Ticked(i) && room > 0 {
			instead, room = l.Verdicts[i].Instead, room-1
		}
		setText(e, instead)
	})
	verdict := when(l.Checked, fmt.Sprintf("Not yet: %d of %d goals met.", l.Ticks(), len(l.Goals)))
	if l.Phase == session.Solved {
		verdict = "Solved. Every goal is met."
	}
	setText(byID("verdict"), verdict)
}

func (w *workbench) showBuilt() {
	each(".built", func(i int, part app.Value) {
		code := w.Built(w.Lesson.Edit[i].Node)
		part.Set("hidden", code == "")
		setText(part.Call("querySelector", "pre"), code)
	})
}

// enterPhase takes the learner to the part of the lesson that has just appeared.
func (w *workbench) enterPhase(article app.Value) {
	switch w.Lesson.Phase {
	case session.Watching:
		bringIntoView(".watch", ".transport", ".stage") // on a phone, the stage is below the text
	case session.Reviewing:
		bringIntoView(".watch", ".predict")
	case session.Fixing:
		bringIntoView(".challenge")
		// The button that led here is gone.
		if focus := document().Get("activeElement"); !focus.Truthy() || focus.Call("matches", "body, .watch *").Bool() {
			find(".challenge h3").Call("focus")
		}
	case session.Solved:
		bringIntoView(".recap", "#verdict")
		bridge().Call("solved", data(article, "slug"))
	}
}

// bringIntoView scrolls as little as it can. Where not all fit, the last one wins.
func bringIntoView(selectors ...string) {
	for _, selector := range selectors {
		find(selector).Call("scrollIntoView", map[string]any{"block": "nearest"})
	}
}

// setText leaves an unchanged text alone, or a screen reader would say it again.
func setText(element app.Value, text string) {
	if element.Get("textContent").String() != text {
		element.Set("textContent", text)
	}
}
