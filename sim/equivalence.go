package sim

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
)

// Declaring what already exists succeeds only if the two declarations agree.

func (q *queue) checkEquivalent(d Queue, conn *Connection) error {
	resource := q.resource()
	if d.Exclusive != q.Exclusive || q.Exclusive && q.owner != conn {
		return q.locked()
	}
	err := cmp.Or(
		sameField(resource, "durable", d.Durable, q.Durable),
		sameField(resource, "auto_delete", d.AutoDelete, q.AutoDelete),
	)
	received, current := withQueueType(d.Arguments), withQueueType(q.Arguments)
	for _, arg := range classicArguments {
		err = cmp.Or(err, sameArgument(resource, arg.name, received, current))
	}
	return err
}

// withQueueType spells out the default type, as the broker does before it compares.
func withQueueType(args Table) Table {
	full := Table{QueueTypeArg: "classic"}
	maps.Copy(full, args)
	return full
}

func sameField[T string | bool](resource, name string, received, current T) error {
	if received == current {
		return nil
	}
	return inequivalent(resource, name, fmt.Sprintf("'%v'", received), fmt.Sprintf("'%v'", current))
}

func sameArgument(resource, name string, received, current Table) error {
	r, inReceived := received[name]
	c, inCurrent := current[name]
	if inReceived == inCurrent && reflect.DeepEqual(r, c) {
		return nil
	}
	describe := func(v any, set bool) string {
		text, ok := v.(string)
		if !ok {
			text = erlangValue(v)
		}
		switch {
		case !set, v == nil && inReceived == inCurrent:
			return "none"
		case inReceived == inCurrent:
			return "'" + text + "'"
		}
		return fmt.Sprintf("the value '%s' of type '%s'", text, TypeName(v))
	}
	return inequivalent(resource, name, describe(r, inReceived), describe(c, inCurrent))
}

func inequivalent(resource, name, received, current string) error {
	return refuse(PreconditionFailed,
		fmt.Sprintf("inequivalent arg '%s' for %s: received %s but current is %s", name, resource, received, current))
}
