package share_test

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/amqplay/amqplay/sim/scenario"
	"github.com/amqplay/amqplay/sim/share"
)

func titled(title string) *scenario.Scenario {
	return &scenario.Scenario{Version: scenario.Version, Title: title}
}

func TestLinks(t *testing.T) {
	fragment, err := share.Link{Scenario: titled("<b>ünïcode</b>"), At: time.Second}.Fragment()
	if err != nil {
		t.Fatal(err)
	}
	for _, whole := range []string{fragment, fragment + ").", fragment + "&utm_source=chat"} {
		if link, err := share.ParseLink(t.Context(), whole); err != nil || link.Scenario.Title != "<b>ünïcode</b>" || link.At != time.Second {
			t.Errorf("%s: %+v, %v", whole, link, err)
		}
	}
	for cut := len("t="); cut < len(fragment); cut++ {
		if _, err := share.ParseLink(t.Context(), fragment[:cut]); err == nil || !strings.Contains(err.Error(), "cut off") {
			t.Errorf("cut at %d of %d: %v", cut, len(fragment), err)
		}
	}
	if link, err := share.ParseLink(t.Context(), "a-heading"); link.Scenario != nil || err != nil {
		t.Errorf("an ordinary fragment gives %v, %v", link, err)
	}

	var bomb bytes.Buffer
	w := zlib.NewWriter(&bomb)
	_, err = w.Write(make([]byte, 2*scenario.MaxFileSize))
	err = errors.Join(err, w.Close())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := share.ParseLink(t.Context(), "s="+base64.RawURLEncoding.EncodeToString(bomb.Bytes())); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("a link that unpacks to too much gives %v", err)
	}
}

func FuzzParseLink(f *testing.F) {
	fragment, _ := share.Link{Scenario: titled("seed")}.Fragment()
	f.Add(fragment)
	f.Fuzz(func(t *testing.T, fragment string) {
		if link, err := share.ParseLink(t.Context(), fragment); err != nil && link.Scenario != nil {
			t.Error("an error came with a scenario")
		}
	})
}
