package sim

import (
	"errors"
	"fmt"
	"strings"
)

// AMQP reply codes.
const (
	NoRoute            = 312
	ConnectionForced   = 320
	BadRequest         = 400 // from the management API, for a policy
	AccessRefused      = 403
	NotFound           = 404
	ResourceLocked     = 405
	PreconditionFailed = 406
	ResourceError      = 506
	NotAllowed         = 530
	NotImplemented     = 540
	InternalError      = 541 // the broker's code failed on what it was sent
)

var replyNames = map[int]string{
	ConnectionForced:   "CONNECTION_FORCED",
	AccessRefused:      "ACCESS_REFUSED",
	NotFound:           "NOT_FOUND",
	ResourceLocked:     "RESOURCE_LOCKED",
	PreconditionFailed: "PRECONDITION_FAILED",
	ResourceError:      "RESOURCE_ERROR",
	NotAllowed:         "NOT_ALLOWED",
	NotImplemented:     "NOT_IMPLEMENTED",
}

var (
	// ErrClosed is returned by every method of a closed channel.
	ErrClosed = errors.New("the channel is closed")
	// ErrBlocked is returned for a publish during a memory alarm. The broker has not read it.
	ErrBlocked = errors.New("the connection is blocked by a memory alarm")
	// ErrNotSimulated marks something that RabbitMQ does and the model does not.
	ErrNotSimulated = errors.New("not simulated")
	// ErrLimit marks a run that passed one of the simulator's limits.
	ErrLimit = errors.New("the simulation stopped at a limit")
)

// Error is a refusal by the broker, in its own words.
type Error struct {
	Code   int
	Text   string
	Method string // that was refused, such as "basic.ack"; empty if no one method is to blame
}

func (e *Error) Error() string { return fmt.Sprintf("%d %s", e.Code, e.Text) }

// ClosesConnection reports whether the refusal takes the whole connection with
// it. Any other closes only the channel.
func (e *Error) ClosesConnection() bool { return e.Code >= 500 || e.Code == ConnectionForced }

func refuse(code int, explanation string) error { return refusal(code, explanation) }

// errInternal is all that a client learns when the broker's code for its channel fails.
var errInternal = &Error{Code: InternalError, Text: "INTERNAL_ERROR"}

// refusal cuts the text to fit a short string. The broker counts characters where
// it should count bytes, and fails if the result is still too long.
func refusal(code int, explanation string) *Error {
	const limit = 255
	text := replyNames[code] + " - " + explanation
	var starts []int // of the characters, of which CR LF is one
	for i := range text {
		if !strings.HasSuffix(text[:i+1], "\r\n") {
			starts = append(starts, i)
		}
	}
	if len(starts) > limit {
		text = text[:starts[limit-3]] + "..."
	}
	if len(text) > limit {
		return errInternal
	}
	return &Error{Code: code, Text: text}
}

// Unsupported is how a real client is told of an [ErrNotSimulated]. It closes the connection.
func Unsupported(method string, err error) Error {
	return *refusal(NotImplemented, err.Error()+" (this is amqplay, a model of RabbitMQ; use a real broker for that)").of(method)
}

// IsUnsupported reports whether the text of a refusal comes from [Unsupported], and so not from RabbitMQ.
func IsUnsupported(text string) bool {
	return strings.HasPrefix(text, replyNames[NotImplemented]+" - "+ErrNotSimulated.Error())
}

// NotSimulated returns an error that wraps [ErrNotSimulated] and names the feature.
func NotSimulated(feature string) error {
	return fmt.Errorf("%w: %s", ErrNotSimulated, feature)
}
