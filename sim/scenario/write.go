package scenario

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"
)

// Marshal writes the scenario as a file that [Parse] reads back, one step a line.
func (s *Scenario) Marshal() ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)

	head := *s
	head.Version, head.Steps = Version, nil
	if err := enc.Encode(head); err != nil {
		return nil, err
	}
	out.Truncate(out.Len() - len("}\n"))
	out.WriteString(`,"steps":[`)
	for i, step := range s.Steps {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n  ")
		step.Body, step.BodyBase64 = splitBody(step.Payload())
		if err := enc.Encode(step); err != nil {
			return nil, &Error{Step: i + 1, Err: err}
		}
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("\n]}\n")
	return out.Bytes(), nil
}

// splitBody chooses the field for a body: a JSON string holds only valid UTF-8.
func splitBody(body string) (text string, binary []byte) {
	if utf8.ValidString(body) {
		return body, nil
	}
	return "", []byte(body)
}
