package form

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/amqplay/amqplay/sim"
	"github.com/amqplay/amqplay/sim/scenario"
)

// Draft is a form being filled in. It keeps the text as typed, so that nothing
// is lost while some of it is wrong.
type Draft struct {
	Fields []Field
	Rows   []Row // of the form's table
	Rules  []RuleDraft

	base     scenario.Step
	text     map[string]string
	touched  map[string]bool
	generate []string
}

// New returns a form that holds a step. If only is not nil, it shows just those fields.
func New(s scenario.Step, only []string) *Draft {
	d := &Draft{Fields: fields(&s, only), base: s, text: map[string]string{}, touched: map[string]bool{}, generate: slices.Clone(s.Generate)}
	rest := maps.Clone(s.Arguments)
	for _, f := range d.Fields {
		switch {
		case f.Name == Rename:
			d.text[f.Name] = s.Defines().Name
		case f.Control == Rules:
			d.Rules = draftsOf(s.Rules)
		case strings.HasPrefix(f.Name, "vary."):
			d.text[f.Name] = varyText(s.Vary, f.Name)
		case f.Name == "body":
			d.text[f.Name] = strings.ToValidUTF8(s.Payload(), "�")
		case s.IsArgument(f.Name):
			// A value that the control cannot hold stays in the table, with its type.
			if text, fits := argumentText(f, s.Arguments[f.Name]); fits {
				d.text[f.Name] = text
				delete(rest, f.Name)
			}
		case f.Control != Table:
			d.text[f.Name] = s.Text(f.Name)
		}
	}
	if table := tableIn(&s); table != &s.Arguments {
		rest = *table
	}
	d.Rows = rowsOf(rest)
	return d
}

// tableIn returns the one table that a step's form shows as rows.
func tableIn(s *scenario.Step) *sim.Table {
	switch {
	case s.Sends():
		return &s.Properties.Headers
	case s.Op == scenario.PolicySet:
		return &s.Definition
	}
	return &s.Arguments
}

func argumentText(f Field, value any) (text string, fits bool) {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10), f.Control == Number || f.Control == Duration && v >= 0
	case bool:
		return "true", f.Control == Flag && v
	case string:
		if v == "" {
			return DefaultExchange, f.Control == Exchange
		}
		return v, f.Control == Line || f.Control == Choice || f.Control == Exchange
	}
	return "", false
}

// Op returns the op of the draft's step.
func (d *Draft) Op() scenario.Op { return d.base.Op }

// Text returns what a field holds. A flag that is on holds "true".
func (d *Draft) Text(name string) string { return d.text[name] }

// Set replaces what a field holds.
func (d *Draft) Set(name, text string) { d.text[name], d.touched[name] = text, true }

// Generatable reports whether a field can be filled in when the message is sent.
func Generatable(name string) bool {
	return name == scenario.GenerateMessageID || name == scenario.GenerateTimestamp
}

// Generated reports whether a field will be filled in when the message is sent.
func (d *Draft) Generated(name string) bool { return slices.Contains(d.generate, name) }

// Generate chooses whether a field is filled in when the message is sent.
func (d *Draft) Generate(name string, on bool) {
	d.generate = slices.DeleteFunc(d.generate, func(n string) bool { return n == name })
	if d.touched[name] = true; on {
		d.generate = append(d.generate, name)
	}
}

// Step returns the step as far as the form is right, and what is wrong, by field.
// A fault of the whole is under the empty name.
func (d *Draft) Step() (s scenario.Step, faults map[string]error) {
	s, faults = d.base, map[string]error{}
	table, err := TableOf(d.Rows)
	*tableIn(&s), s.Generate = table, slices.Clone(d.generate)
	for _, f := range d.Fields {
		fault := err
		if f.Control == Rules {
			s.Rules, fault = rulesOf(d.Rules)
		} else if f.Control != Table {
			fault = d.fill(&s, f)
		}
		if fault != nil {
			faults[f.Name] = fault
		}
	}
	if err := s.Validate(); err != nil && len(faults) == 0 {
		faults[""] = err
	}
	return s, faults
}

func (d *Draft) fill(s *scenario.Step, f Field) error {
	text := d.text[f.Name]
	if f.Control == Duration {
		if ms, ok := ParseDuration(text); ok {
			text = strconv.FormatInt(ms, 10)
		} else if strings.TrimSpace(text) != "" && f.Name != "expiration" { // the broker has its own words for a bad expiration
			return fmt.Errorf("%s must be milliseconds, or a time such as 2s or 1.5 min", f.Name)
		}
	}
	switch {
	case s.IsArgument(f.Name):
		return setArgument(s, f, text)
	case !d.touched[f.Name]: // a control may not hold a value exactly, as with a binary body
		return nil
	case f.Name == Rename:
		return sim.CheckShort(f.Name, text)
	case strings.HasPrefix(f.Name, "vary."):
		return setVary(&s.Vary, f.Name, text)
	case d.Generated(f.Name):
		text = ""
	case f.Name == "body":
		s.BodyBase64 = nil
	case text == DefaultExchange:
		text = ""
	}
	if err := s.SetText(f.Name, text); err != nil || f.Name == "body" {
		return err
	}
	return sim.CheckShort(f.Name, text)
}

func setArgument(s *scenario.Step, f Field, text string) error {
	if text == "" || f.Control != Line && strings.TrimSpace(text) == "" {
		return nil
	}
	if _, twice := s.Arguments[f.Name]; twice {
		return fmt.Errorf("%s is also among the other arguments", f.Name)
	}
	if s.Arguments == nil {
		s.Arguments = sim.Table{}
	}
	switch {
	case f.Control == Number, f.Control == Duration:
		n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if err != nil {
			return fmt.Errorf("%s must be a whole number", f.Name)
		}
		s.Arguments[f.Name] = n
	case f.Control == Flag:
		s.Arguments[f.Name] = true
	case text == DefaultExchange:
		s.Arguments[f.Name] = ""
	default:
		s.Arguments[f.Name] = text
	}
	return nil
}

// Has reports whether the form shows a field.
func (d *Draft) Has(name string) bool {
	return slices.ContainsFunc(d.Fields, func(f Field) bool { return f.Name == name })
}
