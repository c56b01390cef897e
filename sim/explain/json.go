package explain

import (
	"bytes"
	"fmt"
	"unicode"
)

// PrintableJSON is [Printable] for JSON, whose meaning it keeps. An encoder leaves
// DEL, the C1 controls and those that reorder text as they are.
func PrintableJSON(data []byte) []byte {
	acts := func(r rune) bool { return r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) }
	if !bytes.ContainsFunc(data, acts) {
		return data
	}
	var out bytes.Buffer
	for _, r := range string(data) {
		if acts(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes()
}
