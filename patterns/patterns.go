// Package patterns holds the gallery: common RabbitMQ designs, as scenarios.
package patterns

import (
	"embed"
	"fmt"
	"strings"

	"github.com/amqplay/amqplay/sim/scenario"
)

//go:embed *.json
var files embed.FS

// Pattern is one design of the gallery.
type Pattern struct {
	Slug string // the file's name without its number; part of the URL
	*scenario.Scenario
}

// All returns the patterns in the gallery's order.
func All() ([]Pattern, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	all := make([]Pattern, len(entries))
	for i, entry := range entries {
		file, err := files.ReadFile(entry.Name())
		if err == nil {
			all[i].Scenario, err = scenario.Parse(file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		all[i].Slug = strings.TrimLeft(strings.TrimSuffix(entry.Name(), ".json"), "0123456789-")
	}
	return all, nil
}
