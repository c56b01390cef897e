package web

import (
	"fmt"

	"github.com/amqplay/amqplay/lessons/course"
)

// lessonPage is the content of a lesson's page.
type lessonPage struct {
	*course.Lesson
	Number         int
	Previous, Next *course.Lesson
}

// addCourse adds the home page, the list of lessons and a page for each.
func (b *builder) addCourse(all []*course.Lesson) error {
	example, err := Example()
	if err != nil {
		return err
	}
	if err := b.addWorkbench("index.html", "playground", example, nil, page{
		Title: "Playground", Section: "playground",
		Description: "Watch RabbitMQ route, prioritise, expire and dead-letter messages in your browser, and export the Go.",
	}); err != nil {
		return err
	}
	for i, l := range all {
		content := lessonPage{Lesson: l, Number: i + 1}
		if i > 0 {
			content.Previous = all[i-1]
		}
		if i+1 < len(all) {
			content.Next = all[i+1]
		}
		p := page{Title: l.Title, Description: l.Summary, Section: "lessons", Content: content}
		if err := b.addWorkbench("lessons/"+l.Slug+"/index.html", "lesson", l.Scenario, &l.Challenge.Challenge, p); err != nil {
			return fmt.Errorf("lesson %s: %w", l.Slug, err)
		}
	}
	return b.addPage("lessons/index.html", "course", page{
		Title: "Lessons", Description: "Short RabbitMQ lessons in which you predict, watch and fix.", Section: "lessons", Content: all,
	})
}
