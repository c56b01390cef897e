package definitions

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/amqplay/amqplay/sim/scenario"
)

// ownKeys stand at the top of a definitions.json, and never of a scenario.
var ownKeys = []string{
	"rabbit_version", "rabbitmq_version", "users", "vhosts", "permissions", "parameters", "global_parameters",
	"policies", "queues", "exchanges", "bindings",
}

// Is reports whether data is a definitions.json rather than a scenario. It reads
// only as far as it must, so that a damaged file gets the right kind of error.
func Is(data []byte) bool {
	d := json.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	if token, _ := d.Token(); token != json.Delim('{') {
		return false
	}
	for d.More() {
		token, _ := d.Token()
		key, _ := token.(string)
		if slices.Contains(ownKeys, key) {
			return true
		}
		if key == "steps" || d.Decode(new(json.RawMessage)) != nil {
			break
		}
	}
	return false
}

// Read reads a definitions.json. A fault in it is a [*scenario.Error] with its line.
func Read(data []byte) (*File, error) {
	if len(data) > scenario.MaxFileSize {
		return nil, &scenario.Error{Err: fmt.Errorf("the file is larger than the limit of %d MiB", scenario.MaxFileSize>>20)}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &scenario.Error{Err: err}
	}
	r := &reader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data}
	if err := r.file(); err != nil {
		return nil, &scenario.Error{Line: 1 + bytes.Count(data[:r.offset], []byte("\n")), Err: err}
	}
	return &r.File, nil
}

// reader takes one entry at a time, so that it knows the place of a fault.
type reader struct {
	*json.Decoder
	File
	data   []byte
	offset int64 // of what is being read
}

func (r *reader) file() error {
	if err := r.checkText(); err != nil {
		return err
	}
	_, err := r.Token()
	for err == nil && r.More() {
		token, _ := r.Token() // the syntax has been checked
		key, _ := token.(string)
		r.offset = r.InputOffset()
		err = r.section(key)
	}
	return err
}

func (r *reader) checkText() error {
	if len(bytes.TrimSpace(r.data)) == 0 {
		return errors.New("the file is empty")
	}
	if !utf8.Valid(r.data) || bytes.IndexByte(r.data, 0) >= 0 {
		r.offset = int64(bytes.IndexAny(r.data, "\x00"+string(utf8.RuneError)))
		return errors.New("this is not UTF-8 text; save the file as UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(r.data, new(json.RawMessage))); ok {
		r.offset = max(syntax.Offset-1, 0)
		return fmt.Errorf("invalid JSON: %w", syntax)
	}
	if !Is(r.data) {
		return errors.New(`this is not a broker's definitions.json, which is an object with keys such as "queues" and "exchanges"`)
	}
	return nil
}

func (r *reader) section(key string) error {
	switch key {
	case "default_queue_type":
		return r.entry(key, &r.own.DefaultQueueType)
	case "metadata":
		return r.entry(key, &r.own.Metadata)
	case "vhosts", "exchanges", "queues", "bindings", "policies", "parameters":
		return r.list(key)
	}
	var raw json.RawMessage
	var items []json.RawMessage
	err := r.Decode(&raw)
	if json.Unmarshal(raw, &items) == nil && len(items) > 0 && key != "tags" {
		r.sections = append(r.sections, key)
	}
	return err
}

func (r *reader) list(key string) error {
	switch token, _ := r.Token(); token {
	case nil:
		return nil
	case json.Delim('['):
	default:
		return fmt.Errorf("%q must be a list in [ ]", key)
	}
	for n := 1; r.More(); n++ {
		if err := r.item(key); err != nil {
			return fmt.Errorf("item %d of %q: %w", n, key, err)
		}
	}
	_, err := r.Token()
	return err
}

// item reads one entry of a list. What it leaves out has the broker's default.
func (r *reader) item(list string) (err error) {
	var name string
	switch list {
	case "vhosts":
		var v vhost
		err = r.entry("it", &v)
		name, r.vhosts = v.Name, append(r.vhosts, v)
	case "exchanges":
		x := exchange{Durable: true}
		err = r.entry("it", &x)
		if name, r.exchanges = x.Name, append(r.exchanges, x); x.Type != "" {
			return err // the default exchange has no name
		}
	case "queues":
		q := queue{Durable: true}
		err = r.entry("it", &q)
		name, r.queues = q.Name, append(r.queues, q)
	case "bindings":
		var b binding
		if err = r.entry("it", &b); err == nil && b.Destination == "" {
			err = errors.New(`it has no "destination"`)
		}
		r.bindings = append(r.bindings, b)
		return err
	case "policies":
		var p policy
		err = r.entry("it", &p)
		name, r.policies = p.Name, append(r.policies, p)
	case "parameters":
		name, err = r.parameter()
	}
	if err == nil && name == "" {
		return errors.New(`it has no "name"`)
	}
	return err
}

func (r *reader) parameter() (name string, err error) {
	var p parameter
	if err := r.entry("it", &p); err != nil {
		return "", err
	}
	if p.Component != operatorPolicy && p.Component != "policy" {
		p.Value = nil
		r.parameters = append(r.parameters, p)
		return p.Name, nil
	}
	value := policy{Name: p.Name, VHost: p.VHost, operator: p.Component == operatorPolicy}
	if p.Value == nil {
		return "", errors.New(`it has no "value"`)
	}
	err = decode(`"value"`, p.Value, &value)
	r.policies = append(r.policies, value)
	return p.Name, err
}

// entry reads the next value into target.
func (r *reader) entry(what string, target any) error {
	var raw json.RawMessage
	if err := r.Decode(&raw); err != nil {
		return err
	}
	r.offset = r.InputOffset() - int64(len(raw))
	return decode(what, raw, target)
}

func decode(what string, raw []byte, target any) error {
	err := json.Unmarshal(raw, target)
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	if wrong.Field != "" {
		what = `"` + wrong.Field + `"`
	}
	want := "an object in { }"
	switch wrong.Type.Kind() {
	case reflect.String:
		want = "a string in quotes"
	case reflect.Bool:
		want = "true or false"
	case reflect.Int64:
		want = "a whole number"
	}
	return fmt.Errorf("%s must be %s, but is a JSON %s", what, want, wrong.Value)
}
