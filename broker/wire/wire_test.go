package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/amqplay/amqplay/sim"
)

var everyType = sim.Table{
	"V": nil, "t": true, "b": int8(-1), "B": uint8(255), "s": int16(-2), "u": uint16(65535), "I": int32(-3), "i": uint32(1 << 31),
	"l": int64(-4), "f": float32(1.5), "d": 2.5, "D": sim.Decimal{Scale: 2, Value: 314}, "T": time.Unix(1700000000, 0).UTC(),
	"S": "\xff", "x": []byte{0, 1}, "A": []any{"a", []any{}}, "F": sim.Table{"inner": sim.Table{}},
}

var fullMessage = sim.Publishing{Body: strings.Repeat("body", 5000), Properties: sim.Properties{
	ContentType: "a", ContentEncoding: "b", Headers: everyType, DeliveryMode: 2, Priority: 3, CorrelationID: "c",
	ReplyTo: "d", Expiration: "4", MessageID: "e", Timestamp: 5, Type: "f", UserID: "g", AppID: "h",
}}

// filled returns a method with a random value in each field.
func filled(k kind, random *rand.Rand) Method {
	m := k.create()
	for _, field := range reflect.ValueOf(m).Elem().Fields() {
		switch field.Kind() {
		case reflect.Bool:
			field.SetBool(random.IntN(2) == 1)
		case reflect.String:
			field.SetString(strings.Repeat("x", random.IntN(256)))
		case reflect.Map:
			field.Set(reflect.ValueOf(everyType))
		default:
			field.SetUint(random.Uint64())
		}
	}
	return m
}

func encode(t testing.TB, m Method, p *sim.Publishing) []byte {
	t.Helper()
	var b Buffer
	var err error
	if HasContent(m) {
		err = b.Message(1, m, p)
	} else {
		err = b.Method(1, m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestEveryMethodIsReadAsItWasWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, k := range kinds {
		for range 8 {
			want := Command{Channel: 1, Method: filled(k, random)}
			if HasContent(want.Method) {
				want.Header, want.Body = Header{20000, 0xfff8, fullMessage.Properties}, fullMessage.Body
			}
			r := NewReader(iotest.HalfReader(bytes.NewReader(encode(t, want.Method, &fullMessage))))
			r.FrameMax = MinFrameMax - frameOverhead
			got, err := r.ReadCommand()
			if err != nil {
				t.Fatal(k.name, err)
			}
			if diff := cmp.Diff(&want, got); diff != "" || Lookup(k.name).Name() != k.name {
				t.Fatal(k.name, diff)
			}
		}
	}
}

func TestAMessageKeepsNothingOfTheOneBefore(t *testing.T) {
	bare := sim.Publishing{Empty: 1<<15 | 1<<13}
	r := NewReader(bytes.NewReader(append(encode(t, &BasicPublish{"x", "k", true, true}, &fullMessage), encode(t, &BasicPublish{}, &bare)...)))
	var a Assembler
	var last *Command
	for f, err := r.ReadFrame(); err == nil; f, err = r.ReadFrame() {
		last, _ = a.Add(f)
	}
	if diff := cmp.Diff(&Command{1, &BasicPublish{}, Header{Flags: bare.Empty}, ""}, last); diff != "" || last.Header.Empty() != bare.Empty {
		t.Error(diff)
	}
}

func TestBrokenFramesAreRefused(t *testing.T) {
	nested := sim.Table{}
	for range MaxDepth {
		nested = sim.Table{"": nested}
	}
	const publish = "01 0001 00000009 003c0028 0000 00 00 00 ce"
	declare := func(arguments sim.Table) string {
		return hex.EncodeToString(encode(t, &QueueDeclare{Arguments: arguments}, nil))
	}
	for _, c := range [][2]string{
		{"01 0001 7fffffff", "501 FRAME_ERROR - type 1, all octets = <<>>: {frame_too_large,2147483647,131064}"},
		{"03 0001 00000002 6869 00", `501 FRAME_ERROR - type 3, all octets = <<"hi">>: {invalid_frame_end_marker,0}`},
		{"09 0001 00000001 01 ce", "501 FRAME_ERROR - type 9, all octets = <<1>>: unknown_frame"},
		{"08 0001 00000000 ce", "505 UNEXPECTED_FRAME - type 8, all octets = <<>>"},
		{"01 0001 00000004 00630001 ce", "{unknown_method_id,{99,1}}"},
		{"01 0001 00000005 003c0050 00 ce", "basic.ack: it ends in the middle"},
		{"01 0001 00000005 005a000a 00 ce", "tx.select: 1 bytes follow"},
		{"03 0001 00000000 ce", "expected method frame"},
		{publish + publish, "got non content header frame"},
		{publish + "02 0001 0000000e 0032 0000 0000000000000001 0000 ce", "got one for class 50"},
		{publish + "02 0001 0000000e 003c 0000 0000000000000001 8000 ce", "content header: it ends"},
		{publish + "02 0001 0000000e 003c 0000 0000000000000001 0000 ce" + publish, "expected content body"},
		{publish + "02 0001 0000000e 003c 0000 0000000000000001 0000 ce 03 0001 00000002 6869 ce", "longer than the 1 bytes"},
		{declare(nested), "nest more than 32 deep"},
		{declare(sim.Table{"n": math.NaN()}), "not finite"},
		{strings.Replace(declare(sim.Table{"n": nil}), "6e56", "6e3f", 1), "unknown type '?'"},
	} {
		data, _ := hex.DecodeString(strings.ReplaceAll(c[0], " ", ""))
		_, err := NewReader(bytes.NewReader(data)).ReadCommand()
		if refusal, ok := errors.AsType[*sim.Error](err); !ok || !strings.Contains(refusal.Error(), c[1]) {
			t.Errorf("got %v, want %s", err, c[1])
		}
	}
}

func TestWhatCannotBeEncodedAddsNothing(t *testing.T) {
	var b Buffer
	b.Heartbeat()
	err := b.Message(1, &BasicDeliver{RoutingKey: strings.Repeat("k", 256)}, &fullMessage)
	if err == nil || string(b.Bytes()) != "\x08\x00\x00\x00\x00\x00\x00\xce" {
		t.Errorf("%v, %q", err, b.Bytes())
	}
	if err := b.Method(1, &TxSelect{}); err != nil {
		t.Error(err)
	}
}

func TestARepeatedPublishAllocatesOnlyItsBody(t *testing.T) {
	p := sim.Publishing{Body: "hello", Properties: sim.Properties{ContentType: "text/plain", Expiration: "60000"}}
	m := &BasicPublish{Exchange: "orders", RoutingKey: "created"}
	var b Buffer
	var a Assembler
	source := bytes.NewReader(nil)
	r := NewReader(source)
	allocations := testing.AllocsPerRun(100, func() {
		b.Reset(b.Bytes())
		_ = b.Message(1, m, &p)
		source.Reset(b.Bytes())
		for f, err := r.ReadFrame(); err == nil; f, err = r.ReadFrame() {
			_, _ = a.Add(f)
		}
	})
	if allocations != 1 {
		t.Error(allocations)
	}
}

// FuzzReader checks that any stream is read or refused, and that what was read can be written and read again.
func FuzzReader(f *testing.F) {
	random, short := rand.New(rand.NewPCG(3, 4)), fullMessage
	short.Body = "body"
	for _, k := range kinds {
		f.Add(encode(f, filled(k, random), &short))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := NewReader(bytes.NewReader(data))
		for {
			got, err := r.ReadCommand()
			if refusal, ok := errors.AsType[*sim.Error](err); errors.Is(err, io.EOF) || ok && len(refusal.Text) <= maxShort {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			p := sim.Publishing{Properties: got.Header.Properties, Empty: got.Header.Empty(), Body: got.Body}
			again, err := NewReader(bytes.NewReader(encode(t, got.Method, &p))).ReadCommand()
			got.Channel = 1
			if err != nil || !reflect.DeepEqual(got, again) {
				t.Fatalf("%+v came back as %+v, %v", got, again, err)
			}
		}
	})
}
