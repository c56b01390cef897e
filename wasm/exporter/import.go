//go:build js

package main

import (
	"syscall/js"

	"github.com/amqplay/amqplay/export/definitions"
)

// importVHost answers with the scenario for a virtual host of a definitions.json. If
// none is chosen and there are several, it answers with their names.
func importVHost(answer, vhost js.Value, content []byte) error {
	file, err := definitions.Read(content)
	if err != nil {
		return err
	}
	names := file.VHosts()
	if !vhost.IsNull() {
		names = []string{vhost.String()}
	}
	if len(names) != 1 {
		answer.Set("vhosts", js.Global().Get("Array").New())
		for i, name := range names {
			answer.Get("vhosts").SetIndex(i, name)
		}
		return nil
	}
	s, leftOut, err := file.Scenario(names[0])
	if err != nil {
		return err
	}
	text, err := s.Marshal()
	answer.Set("scenario", string(text))
	answer.Set("leftOut", len(leftOut))
	return err
}
