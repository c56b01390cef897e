package sim

import "slices"

// Version is the RabbitMQ release that the model is checked against.
const Version = "4.2.5"

// release is what may differ from one version of RabbitMQ to another. A broker has one.
type release struct {
	maxMessageSize int
	queueTypes     []*queueType

	// These follow from queueTypes.
	queueTypeNames []string
	queueArguments []string // sorted
}

var defaultRelease = newRelease(MaxMessageSize, &classicType, &quorumType, &streamType)

// streamType is outside the model. It is here for the arguments that other types refuse.
var streamType = queueType{
	name: "stream", replicated: true,
	arguments: []string{"x-max-age", "x-stream-max-segment-size-bytes", "x-initial-cluster-size"},
}

func newRelease(maxMessageSize int, queueTypes ...*queueType) *release {
	r := &release{maxMessageSize: maxMessageSize, queueTypes: queueTypes, queueArguments: []string{ConsumerTimeoutArg}}
	for _, t := range queueTypes {
		r.queueTypeNames = append(r.queueTypeNames, t.name)
		r.queueArguments = append(r.queueArguments, t.arguments...)
	}
	slices.Sort(r.queueArguments)
	r.queueArguments = slices.Compact(r.queueArguments)
	return r
}

// queueType returns the type that the arguments name, or nil.
func (r *release) queueType(args Table) *queueType {
	name, _ := args[QueueTypeArg].(string)
	if i := slices.Index(r.queueTypeNames, name); i >= 0 {
		return r.queueTypes[i]
	}
	return nil
}
