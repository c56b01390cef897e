package web_test

import (
	"bytes"
	"path"
	"testing"
)

// These are tempting, and break the page in the oldest browsers of docs/deploying.md.
func TestNoAssetNeedsANewerBrowser(t *testing.T) {
	tooNew := map[string][]string{
		".css": {"light-dark(", "@scope", "@starting-style", "rgb(from "},
		".js":  {"pen.reset(", ".checkVisibility(", ".showPopover(", "Object.groupBy(", "Promise.withResolvers(", "AbortSignal.any(", "URL.canParse("},
	}
	for name, content := range builtIn() {
		for _, feature := range tooNew[path.Ext(name)] {
			if bytes.Contains(content, []byte(feature)) {
				t.Errorf("%s uses %s", name, feature)
			}
		}
	}
}
