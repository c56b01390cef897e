package app

import (
	"context"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/sim/explain"
	"github.com/amqplay/amqplay/sim/scenario"
)

// importing is a definitions.json that awaits the choice of a virtual host.
type importing struct {
	name   string
	file   app.Value
	vhosts []string
}

// importVHost opens one of a file's virtual hosts. With null for that, it asks which, unless there is only one.
func (w *workbench) importVHost(from importing, vhost app.Value) {
	var leftOut int
	w.load(func(ctx context.Context) (*scenario.Scenario, error) {
		answer, err := w.exporter.ask(ctx, "import", vhost, from.file)
		if err != nil {
			return nil, inFile(from.name, err)
		}
		if vhosts := answer.Get("vhosts"); vhosts.Truthy() {
			for i := range vhosts.Length() {
				from.vhosts = append(from.vhosts, vhosts.Index(i).String())
			}
			return nil, nil
		}
		leftOut = answer.Get("leftOut").Int()
		s, err := scenario.Read(ctx, strings.NewReader(answer.Get("scenario").String()))
		if err == nil {
			s.Title += " of " + from.name
		}
		return s, inFile(from.name, err)
	}, func(opened bool) {
		if !opened {
			w.importing = from
			w.openDialog("import")
			return
		}
		w.storeAtOnce()
		w.importing, w.notice.text = importing{}, "Imported. Select an exchange to try a key on it, or send a message from the Publish tab."
		if leftOut > 0 {
			w.notice.text += " The description lists " + explain.Count(leftOut, "thing") + " that cannot be simulated."
		}
	})
}

func (w *workbench) importView() app.UI {
	vhosts := w.importing.vhosts
	return app.Div().Class("stack").Body(
		app.P().Text("The file has several virtual hosts. Which one? Users and passwords are never read."),
		app.Div().Class("actions").Body(app.Range(vhosts).Slice(func(i int) app.UI { return button(vhosts[i], "import", vhosts[i]) })),
	)
}
