package sim_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/sim"
)

func TestEveryFieldTypeSurvivesJSON(t *testing.T) {
	values := []any{
		nil, true, "text", "\xff\x00", []byte{1, 2}, []byte{}, int8(-128), uint8(255), int16(-300), uint16(40000), int32(7), uint32(math.MaxUint32),
		int64(math.MinInt64), float32(0.1), float32(7), 7.0, sim.Decimal{Scale: 2, Value: 1999}, time.Unix(1<<40, 0).UTC(),
		sim.Table{"$int32": int8(7)}, sim.Table{"$table": sim.Table{"$bytes": "x"}}, sim.Table{"$ref": "x"}, sim.Table{},
	}
	for _, want := range []sim.Table{{"all": values}, {"$int32": int64(7)}} {
		text, err := json.Marshal(want)
		check(err)
		var got sim.Table
		check(json.Unmarshal(text, &got))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s comes back changed:\n%s", text, diff)
		}
	}
}

func TestATaggedValueMustFitItsType(t *testing.T) {
	for _, text := range []string{
		`{"$int8": 128}`, `{"$uint16": -1}`, `{"$int32": 1.5}`, `{"$float32": 1e40}`, `{"$float32": "1"}`, `{"$decimal": [256, 1]}`,
		`{"$decimal": 1}`, `{"$bytes": "!"}`, `{"$bytes": [1]}`, `{"$timestamp": "now"}`, `{"$table": 1}`,
	} {
		if v, err := sim.DecodeValue([]byte(text)); err == nil || !strings.Contains(err.Error(), "must be") {
			t.Errorf("%s gave %#v, %v", text, v, err)
		}
	}
}
