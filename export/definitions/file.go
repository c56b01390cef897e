// Package definitions reads and writes the definitions.json of a RabbitMQ broker.
package definitions

import (
	"encoding/json"

	"github.com/amqplay/amqplay/sim"
)

type exchange struct {
	Name       string `json:"name"`
	VHost      string `json:"vhost"`
	Type       string `json:"type"`
	Durable    bool   `json:"durable"`
	AutoDelete bool   `json:"auto_delete"`
	Internal   bool   `json:"internal"`
	Arguments  table  `json:"arguments"`
}

type queue struct {
	Name       string `json:"name"`
	VHost      string `json:"vhost"`
	Type       string `json:"type,omitempty"`
	Durable    bool   `json:"durable"`
	AutoDelete bool   `json:"auto_delete"`
	Arguments  table  `json:"arguments"`
}

type binding struct {
	Source          string `json:"source"`
	VHost           string `json:"vhost"`
	Destination     string `json:"destination"`
	DestinationType string `json:"destination_type"`
	RoutingKey      string `json:"routing_key"`
	Arguments       table  `json:"arguments"`
}

type policy struct {
	Name       string `json:"name,omitempty"`
	VHost      string `json:"vhost,omitempty"`
	Pattern    string `json:"pattern"`
	ApplyTo    string `json:"apply-to"`
	Priority   int64  `json:"priority"`
	Definition table  `json:"definition"`

	operator bool
}

type parameter struct {
	Component string          `json:"component"`
	Name      string          `json:"name"`
	VHost     string          `json:"vhost"`
	Value     json.RawMessage `json:"value"`
}

// operatorPolicy is the component of the parameters that are operator policies.
const operatorPolicy = "operator_policy"

type table sim.Table

// MarshalJSON writes plain JSON, as the broker knows nothing of a scenario's typed values.
func (t table) MarshalJSON() ([]byte, error) { return []byte(sim.FormatValue(sim.Table(t))), nil }
