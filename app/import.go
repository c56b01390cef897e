package app

import (
	"github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/export/definitions"
	"github.com/amqplay/amqplay/sim/explain"
)

// beginImport asks which virtual host to take, unless there is only one.
func (w *workbench) beginImport(content []byte) (err error) {
	if w.importing, err = definitions.Read(content); err != nil {
		return err
	}
	if vhosts := w.importing.VHosts(); len(vhosts) == 1 {
		return w.importVHost(vhosts[0])
	}
	w.openDialog("import")
	return nil
}

func (w *workbench) importVHost(name string) error {
	s, notSimulated, err := w.importing.Scenario(name)
	if err != nil {
		return err
	}
	w.open(session.New(s))
	w.storeAtOnce()
	w.notice.text = "Imported. Select an exchange to try a key on it, or send a message from the Publish tab."
	if len(notSimulated) > 0 {
		w.notice.text += " The description lists " + explain.Count(len(notSimulated), "thing") + " that cannot be simulated."
	}
	return nil
}

func (w *workbench) importView() app.UI {
	vhosts := w.importing.VHosts()
	return app.Div().Class("stack").Body(
		app.P().Text("The file has several virtual hosts. Which one? Users and passwords are never read."),
		app.Div().Class("actions").Body(app.Range(vhosts).Slice(func(i int) app.UI { return button(vhosts[i], "import", vhosts[i]) })),
	)
}
