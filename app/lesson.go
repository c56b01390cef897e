package app

import (
	"fmt"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/lessons"
)

// A lesson's text is static HTML, so that it can be read and answered before this
// program has loaded. This file brings it to life.

func (w *workbench) lessonControls() (actions, inputs) {
	return actions{"check": plain(w.Check), "reset": plain(w.Reset)}, nil
}

func (w *workbench) connectLesson() {
	// The run begins when the learner has committed to a prediction.
	begin := func() {
		if w.Now() == 0 {
			w.Playing = true
		}
	}
	each(".predict input", func(_ int, choice app.Value) {
		if choice.Get("checked").Bool() {
			begin()
		}
		on(choice, "change", func(app.Event) {
			begin()
			w.acted()
		})
	})
}

func (w *workbench) showVerdicts() {
	if w.Lesson == nil {
		return
	}
	verdicts, open := w.Lesson.Verdicts, 0
	each(".goals li", func(i int, goal app.Value) {
		met := i < len(verdicts) && verdicts[i].Met
		var instead string
		if !met && i < len(verdicts) {
			instead, open = when(w.Lesson.Checked, verdicts[i].Instead), open+1
		}
		goal.Call("toggleAttribute", "data-met", met)
		goal.Call("querySelector", ".state").Set("textContent", when(!met, "not ")+"met: ")
		goal.Call("querySelector", ".instead").Set("textContent", instead)
	})
	solved := len(verdicts) > 0 && lessons.Solved(verdicts)
	verdict := when(w.Lesson.Checked, fmt.Sprintf("Not yet: %d of %d goals met.", len(verdicts)-open, len(verdicts)))
	if solved {
		verdict = "Solved. Every goal is met."
	}
	if status := byID("verdict"); status.Get("textContent").String() != verdict {
		status.Set("textContent", verdict)
	}
	byID("lesson").Call("toggleAttribute", "data-solved", solved)
}
