//go:build integration

package e2e

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// audit fails the test for each violation that axe-core finds on the screen.
func (b *tab) audit(screen string) {
	b.t.Helper()
	b.settle()
	if b.eval(`() => !!window.axe`) != "true" {
		source, err := os.ReadFile(os.Getenv("AMQPLAY_AXE"))
		if err != nil {
			b.t.Fatalf("AMQPLAY_AXE must name axe.min.js, which scripts/install-tools fetches: %v", err)
		}
		_, err = proto.RuntimeEvaluate{Expression: string(source)}.Call(b)
		b.must(err)
	}
	if found := b.eval(`async () => (await axe.run({preload: false})).violations.
		map(v => v.id + ": " + v.nodes.slice(0, 3).map(n => n.target + " " + n.failureSummary).join("; ")).join("\n")`); found != "" {
		b.t.Errorf("%s:\n%s", screen, found)
	}
}

func TestNoScreenHasAnAccessibilityViolation(t *testing.T) {
	for _, theme := range []string{"light", "dark"} {
		t.Run(theme, func(t *testing.T) {
			b := newTab(t).prefer("prefers-color-scheme", theme)
			b.browse(site + "patterns/").audit("gallery")
			b.visit(site + "patterns/retry-with-backoff/").rewind().audit("pattern")
			b.press("consumer worker")
			b.audit("worker")

			b.visit(site).rewind().playOut("worker acked C")
			b.press("Add header")
			b.audit("publish")
			b.click(".queue " + message("B"))
			b.audit("message")
			for _, label := range []string{
				"exchange jobs", "producer api", "queue backups", "Settings in force, depth and waits", "Add policy", "Code", "Checks (1)",
			} {
				b.press(label)
				b.audit(label)
			}
			for _, label := range []string{"Keys", "Share", "Export code", "Scenarios"} {
				b.press(label)
				b.sees("dialog[open] h2")
				b.audit(label)
				b.keys(input.Escape)
			}
			b.press("Scenarios")
			b.press("Edit as JSON")
			b.audit("JSON")
			b.press("Close")
			b.press("Present")
			b.audit("presenting")
			b.visit(site + "?embed").rewind().audit("embedded")
		})
	}
}

func TestTheThemeFollowsTheSystemUntilItIsChosen(t *testing.T) {
	b := newTab(t).prefer("prefers-color-scheme", "dark").browse(site + "patterns/")
	const paper = `() => getComputedStyle(document.body).backgroundColor`
	dark := b.eval(paper)
	b.press("Switch between light and dark")
	if light := b.browse(site).eval(paper); dark == light || light != "rgb(255, 255, 255)" {
		t.Errorf("dark is %s, and light %s", dark, light)
	}
}

// tabTo presses Tab until the element with a label has the focus.
func (b *tab) tabTo(label string) {
	b.t.Helper()
	for range 150 {
		if b.eval(`() => { const e = document.activeElement; return e.ariaLabel ?? e.labels?.[0]?.textContent ?? e.textContent }`) == label {
			return
		}
		b.must(b.Keyboard.Type(input.Tab))
	}
	b.t.Fatalf("Tab never reaches %q", label)
}

func TestByKeyboardAlone(t *testing.T) {
	b := open(t, "")
	b.tabTo("Scenarios")
	b.keys(input.Enter)
	b.tabTo("New")
	b.keys(input.Enter, input.Digit1, input.Digit3, input.Digit4, input.Period, input.KeyP)
	b.sees("[aria-live]", "went to worker") // what a screen reader hears

	b.keys(input.ArrowLeft, input.ArrowLeft)
	b.sees("[aria-live]", "The default exchange sent A")
	b.keys(input.ArrowRight)
	b.lacks(".scene.moving") // a message takes the focus once it has landed
	b.tabTo("message A")
	b.keys(input.Enter)
	b.sees(".panel .why", "It is next out of jobs")

	b.tabTo("queue jobs")
	b.keys(input.Space)
	b.tabTo("x-message-ttl")
	b.must(b.InsertText("2s"))
	b.keys(input.Enter)
	b.sees(".queue", "message-ttl 2 s")

	b.tabTo("Fit")
	b.keys(input.Key('?'))
	b.sees("dialog", "Step forward", "Add a producer")
}

func TestByTouchOnAPhone(t *testing.T) {
	b := newTab(t).phone().visit(site).rewind()
	b.press("Publish from api")
	b.playOut("worker acked C")
	b.click(".queue " + message("B"))
	b.sees(".death", "expired")
	b.press("Add queue")
	b.press("exchange jobs")
	b.choose("#target", "queue jobs")
	b.press("Connect")
	b.press("Export code")
	b.locate("[data-action=download-export]", "")
	if width := b.eval(`() => document.documentElement.scrollWidth`); width != "390" {
		t.Errorf("the page is %s pixels wide", width)
	}
}

func TestReducedMotionPaintsNothingThatMoves(t *testing.T) {
	for preference, want := range map[string]string{"reduce": "false", "no-preference": "true"} {
		b := newTab(t).prefer("prefers-reduced-motion", preference).visit(site).rewind()
		b.eval(`() => { window.painted = false; amqplay.paint = (_, length) => { painted ||= length > 0 } }`)
		b.press("Play")
		b.sees(".lines", "C joined backups")
		if got := b.eval(`() => painted`); got != want {
			t.Errorf("with %s, painted is %s", preference, got)
		}
	}
}

// Whatever is clicked or typed, the console stays empty and the program alive.
func TestRandomWalk(t *testing.T) {
	b, random := open(t, "patterns/retry-with-backoff/"), rand.New(rand.NewPCG(1, 2))
	keys := []input.Key{
		input.Enter, input.Tab, input.Escape, input.Delete, input.ArrowRight, input.ArrowLeft, input.Digit1, input.Digit3, input.KeyP, input.KeyD,
	}
	b.must(proto.PageSetInterceptFileChooserDialog{Enabled: true}.Call(b))
	b.must(proto.BrowserSetDownloadBehavior{Behavior: "deny", BrowserContextID: b.Browser().BrowserContextID}.Call(b.Browser()))
	for range 400 {
		spot, err := b.Eval(`share => {
			const all = [...(document.querySelector("dialog[open]") ?? document).querySelectorAll("[data-action]:not(form, [data-action=present]), input, textarea, summary")].
				filter(e => e.checkVisibility());
			const e = all[Math.floor(share * all.length)];
			e.scrollIntoView({block: "center"});
			const r = e.getBoundingClientRect(), x = r.x + r.width / 2, y = r.y + r.height / 2;
			return document.elementFromPoint(x, y)?.closest("a, select") ? {x: 0, y: 0} : {x, y};
		}`, random.Float64())
		b.must(err)
		at := proto.Point{X: spot.Value.Get("x").Num(), Y: spot.Value.Get("y").Num()}
		switch random.IntN(6) {
		case 0:
			b.keys(keys[random.IntN(len(keys))])
		case 1:
			b.must(b.InsertText([]string{"3", "2s", "-", "<b>", " "}[random.IntN(5)]))
		case 2:
			b.drag(at, proto.Point{X: 100 + random.Float64()*800, Y: 150 + random.Float64()*400})
		default:
			b.clickAt(at)
		}
	}
	b.lacks("#crash")
}
