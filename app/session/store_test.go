package session_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/app/session"
	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/web"
)

func example(t *testing.T) *user {
	t.Helper()
	sc, err := web.Example()
	if err != nil {
		t.Fatal(err)
	}
	return playing(t, sc)
}

func (u *user) titles() string {
	var labels []string
	for _, e := range u.Stored() {
		labels = append(labels, e.Label)
	}
	return strings.Join(labels, ", ")
}

func (u *user) picture() string { return u.Run().Layout().Draw(u.Run().View()).SVG() }

func TestALinkOpensOnTheEventThatWasShared(t *testing.T) {
	for _, sentence := range []string{"B entered backups", "worker acked A"} {
		u := example(t)
		for !strings.Contains(u.log(), sentence) {
			u.do(session.Forward)
		}
		other := follow(t, u.do(session.OpenDialog, session.ShareDialog).Dialog().Fragment).wait(time.Minute)
		equal(t, "the log", other.log(), u.log())
		equal(t, "the picture", other.picture(), u.picture())
	}

	u := example(t).wait(15*time.Second).do(session.OpenDialog, session.ShareDialog).wait(time.Second)
	equal(t, "the time of a link made while playing", follow(t, u.Dialog().Fragment).Run().Now(), u.Run().Now())
	isPlaying, _ := follow(t, example(t).do(session.OpenDialog, session.ShareDialog).Dialog().Fragment).Playback()
	equal(t, "a link to the beginning plays", isPlaying, true)
}

func TestAWarningStandsUntilASaveSucceeds(t *testing.T) {
	u := blank(t)
	u.storage.Full = true
	u.add(scenario.QueueNode).do(session.ShowTab, "code").do(session.Dismiss)
	says(t, u.told(), "not being saved", "storage is full", "[Download it]")
	first := u.file()
	says(t, u.do(session.New).told(), "not being saved")

	u.storage.Full = false
	equal(t, "the notices", u.do(session.ShowTab, "publish").told(), "")
	equal(t, "the scenario", u.tab("").file(), first)
}

func TestALargeScenarioIsTriedAgainWhenAskedFor(t *testing.T) {
	u := blank(t)
	u.storage.Full = true
	u.enter(session.DescriptionField, strings.Repeat("x", 2<<20)).do(session.Commit)
	u.storage.Full = false
	says(t, u.do(session.Forward).told(), "[Try again]")
	equal(t, "the notices", u.do(session.Commit).told(), "")
}

func TestTheBareAddressLeadsBackToOnesWork(t *testing.T) {
	u := example(t)
	equal(t, "stored by looking", u.playOut().titles(), "")
	for range 3 {
		u = u.publish().tab("")
	}
	says(t, u.told(), "where you left off", "[Open the example]")
	says(t, u.file(), `"id":"G"`)
	equal(t, "copies", len(u.Stored()), 1)
	lacks(t, u.do(session.OpenOriginal).file(), `"id":"E"`)

	u.page.Home = false
	says(t, u.tab("").told(), "[Open your copy]")
}

func TestRenamingAndDeletingWhatIsStored(t *testing.T) {
	u := pipeline(t).do(session.New).add(scenario.QueueNode).do(session.OpenDialog, session.ScenariosDialog)
	equal(t, "titles", u.titles(), "Untitled (2), Untitled")
	for i, e := range u.Stored() {
		u.do(session.RenameStored, e.ID).do(session.Type, session.StoredTitleField, []string{"Open", "Other"}[i])
	}
	equal(t, "titles", u.do(session.Commit).titles()+"; "+u.Scenario().Title, "Open, Other; Open")

	open := u.StoredID()
	u.do(session.DeleteStored, open).do(session.CloseDialog).do(session.OpenDialog, session.ScenariosDialog).do(session.DeleteStored, open)
	equal(t, "after two first presses", u.titles(), "Open, Other")
	u = u.do(session.DeleteStored, open).reload()
	equal(t, "after the second", u.titles(), "Other")
	lacks(t, u.told(), "not stored")
}

func TestEveryFileIsOpenedOrNamed(t *testing.T) {
	file := func(name string) session.File {
		loaded, err := session.Load(t.Context(), &scenario.Scenario{Title: name})
		return session.File{Name: name, Loaded: loaded, Err: err}
	}
	u := blank(t)
	u.Update(session.Opened{Files: []session.File{file("a"), {Name: "b", Err: errors.New("it is empty")}, file("c"), {Name: "d", VHosts: []string{"/", "x"}}}})
	says(t, u.told(), "This is c", "you also find a", "Could not open b: it is empty.")
	equal(t, "stored", u.titles(), "c, a")
	equal(t, "the dialog", u.Dialog().Name+" "+u.Choice().Name, "import d")
	equal(t, "once closed", u.do(session.CloseDialog).Dialog().Name, "")
}

func TestAnErrorGoesWithTheNextSuccess(t *testing.T) {
	link := example(t).do(session.OpenDialog, session.ShareDialog).Dialog().Fragment
	u := follow(t, link[:len(link)/2])
	says(t, u.told(), "cut off")
	u.Update(session.ReadLink(t.Context(), link))
	equal(t, "the notices", u.told(), "")
	equal(t, "the address", u.Address(), link)
}

func TestAnEmptyImportSaysSo(t *testing.T) {
	loaded, err := session.Load(t.Context(), &scenario.Scenario{})
	u := blank(t)
	u.Update(session.Opened{Files: []session.File{{Name: "definitions.json", Loaded: loaded, Err: err, Imported: true}}})
	says(t, u.told(), "no queue, exchange or binding")
}
