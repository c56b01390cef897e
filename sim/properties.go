package sim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Properties are the 13 properties of an AMQP 0-9-1 message. A zero value is a
// property that is not set, unless [Publishing.Empty] names it.
type Properties struct {
	ContentType     string `json:"content_type,omitempty"`
	ContentEncoding string `json:"content_encoding,omitempty"`
	DeliveryMode    uint8  `json:"delivery_mode,omitempty"`
	Priority        uint8  `json:"priority,omitempty"`
	CorrelationID   string `json:"correlation_id,omitempty"`
	ReplyTo         string `json:"reply_to,omitempty"`
	Expiration      string `json:"expiration,omitempty"` // milliseconds
	MessageID       string `json:"message_id,omitempty"`
	Timestamp       int64  `json:"timestamp,omitempty"` // Unix seconds
	Type            string `json:"type,omitempty"`
	UserID          string `json:"user_id,omitempty"`
	AppID           string `json:"app_id,omitempty"`
	Headers         Table  `json:"headers,omitempty"`
}

// PropertyFlags is a set of properties, with the bits that AMQP's content header gives them.
// In JSON it is a list of names.
type PropertyFlags uint16

// The properties, in the order in which they are sent.
const (
	FlagContentType PropertyFlags = 1 << (15 - iota)
	FlagContentEncoding
	FlagHeaders
	FlagDeliveryMode
	FlagPriority
	FlagCorrelationID
	FlagReplyTo
	FlagExpiration
	FlagMessageID
	FlagTimestamp
	FlagType
	FlagUserID
	FlagAppID
)

var flagNames = []string{
	"content_type", "content_encoding", "headers", "delivery_mode", "priority", "correlation_id", "reply_to",
	"expiration", "message_id", "timestamp", "type", "user_id", "app_id",
}

// Set returns the properties that are not zero.
func (p *Properties) Set() (flags PropertyFlags) {
	for i, set := range [...]bool{
		p.ContentType != "", p.ContentEncoding != "", len(p.Headers) > 0, p.DeliveryMode != 0, p.Priority != 0, p.CorrelationID != "", p.ReplyTo != "",
		p.Expiration != "", p.MessageID != "", p.Timestamp != 0, p.Type != "", p.UserID != "", p.AppID != "",
	} {
		if set {
			flags |= FlagContentType >> i
		}
	}
	return flags
}

// Names returns the names that the properties have in JSON.
func (f PropertyFlags) Names() (names []string) {
	for i, name := range flagNames {
		if f&(FlagContentType>>i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON implements [json.Marshaler].
func (f PropertyFlags) MarshalJSON() ([]byte, error) { return json.Marshal(f.Names()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (f *PropertyFlags) UnmarshalJSON(data []byte) error {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return err
	}
	*f = 0
	for _, name := range names {
		i := slices.Index(flagNames, name)
		if i < 0 {
			return fmt.Errorf("%.40q is none of %s", name, strings.Join(flagNames, ", "))
		}
		*f |= FlagContentType >> i
	}
	return nil
}
