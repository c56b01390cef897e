// Package definitions reads and writes the definitions.json of a RabbitMQ broker.
package definitions

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/amqplay/amqplay/sim"
)

// File is the part of a definitions.json that describes topology. Users,
// passwords and the values of parameters, which hold URIs, are never kept.
type File struct {
	vhosts     []vhost
	exchanges  []exchange
	queues     []queue
	bindings   []binding
	policies   []policy // the operator's too
	parameters []parameter

	own      vhost    // what an export of a single virtual host says of it at the top
	sections []string // those with content that were passed over
}

type vhost struct {
	Name             string `json:"name"`
	DefaultQueueType string `json:"default_queue_type"`
	Metadata         struct {
		DefaultQueueType string `json:"default_queue_type"`
	} `json:"metadata"`
}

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

// table also reads [], which is how Erlang writes an empty table.
type table sim.Table

func (t table) MarshalJSON() ([]byte, error) { return sim.Table(t).MarshalJSON() }

func (t *table) UnmarshalJSON(data []byte) error {
	var list []json.RawMessage
	if json.Unmarshal(data, &list) == nil && len(list) == 0 {
		return nil
	}
	return (*sim.Table)(t).UnmarshalJSON(data)
}

// VHosts returns the names of the file's virtual hosts, in order. There is at least
// one: an export of a single virtual host does not name it, and is taken as "/".
func (f *File) VHosts() []string {
	names := f.namedVHosts()
	if names[""] || len(names) == 0 {
		names[f.unnamedVHost()] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

func (f *File) namedVHosts() map[string]bool {
	names := map[string]bool{}
	for _, v := range f.vhosts {
		names[v.Name] = true
	}
	for _, x := range f.exchanges {
		names[x.VHost] = true
	}
	for _, q := range f.queues {
		names[q.VHost] = true
	}
	for _, b := range f.bindings {
		names[b.VHost] = true
	}
	for _, p := range f.policies {
		names[p.VHost] = true
	}
	for _, p := range f.parameters {
		names[p.VHost] = true
	}
	return names
}

// unnamedVHost returns the virtual host of the entries that name none.
func (f *File) unnamedVHost() string {
	names := f.namedVHosts()
	if delete(names, ""); len(names) == 1 {
		for name := range names {
			return name
		}
	}
	return "/"
}

func (f *File) defaultQueueType(name string) string {
	v := f.own
	if i := slices.IndexFunc(f.vhosts, func(v vhost) bool { return v.Name == name }); i >= 0 {
		v = f.vhosts[i]
	}
	return cmp.Or(queueType(v.DefaultQueueType), queueType(v.Metadata.DefaultQueueType), sim.Classic)
}
