//go:build integration

package verify_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/amqplay/amqplay/verify"
	"github.com/amqplay/amqplay/verify/verifytest"
)

// watch puts a proxy in front of the management API, which may change requests.
func watch(t *testing.T, b *verify.Broker, see func(*http.Request)) {
	t.Helper()
	target, err := url.Parse(b.ManagementURL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		see(r.Out)
	}})
	t.Cleanup(proxy.Close)
	b.ManagementURL = proxy.URL
}

func TestSimulatedClientsAreReplayed(t *testing.T) {
	r := verifytest.Check(t, verifytest.Broker(t), steps(t, `
		{"op": "queue.declare", "queue": "q"},
		{"op": "basic.publish", "id": "first", "routing_key": "q", "body_base64": "/wA="},
		{"op": "basic.get", "queue": "q"},
		{"op": "basic.nack", "message": "first", "requeue": true},
		{"op": "worker.start", "client": "w", "queue": "q", "prefetch_count": 1, "work_ms": 15,
		 "rules": [{"body_contains": "7", "first_attempts": 1, "then": "requeue"}]},
		{"op": "producer.start", "client": "p", "routing_key": "q", "body": "{n}", "count": 10, "every_ms": 10,
		 "generate": ["message_id", "timestamp"]},
		{"op": "wait", "ms": 300}`))
	if r != nil && len(r.Real) != 13 {
		t.Errorf("the clients saw %d events, want a get, 11 messages and a redelivery", len(r.Real))
	}
}

// The proxy changes each policy, so that the broker does what the simulator does not predict.
func TestDifferencesAreNotHidden(t *testing.T) {
	for _, c := range []struct {
		name      string
		predicted int
		limits    []int // for the first real run and the second
		want      verify.Verdict
		extra     bool
	}{
		{"an extra delivery", 0, []int{1, 1}, verify.Different, true},
		{"a missing delivery", 1, []int{0, 0}, verify.Different, false},
		{"a broker that wavers", 0, []int{1, 0}, verify.Race, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			b := verifytest.Broker(t)
			var runs atomic.Int32
			watch(t, b, func(r *http.Request) {
				if strings.HasPrefix(r.URL.Path, "/api/policies/") {
					body := fmt.Sprintf(`{"pattern": "q", "definition": {"max-length": %d}}`, c.limits[runs.Add(1)-1])
					r.Body, r.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
				}
			})
			r, err := b.Verify(t.Context(), steps(t, fmt.Sprintf(`
				{"op": "policy.set", "name": "p", "pattern": "q", "definition": {"max-length": %d}},
				{"op": "queue.declare", "queue": "q"},
				{"op": "basic.publish", "routing_key": "q"},
				{"op": "basic.consume", "queue": "q", "consumer_tag": "c"},
				{"op": "wait", "ms": 1000}`, c.predicted)))
			if err != nil {
				t.Fatal(err)
			}
			// On a slow machine an unannounced delivery may fall into the wait, in one run or both.
			if r.Verdict != c.want && (r.Verdict != verify.Race || !c.extra) || r.Step < 4 || (len(r.Differences[0].Real) == 1) != c.extra {
				t.Errorf("%s at step %d, want %s at step 4: %v", r.Verdict, r.Step, c.want, r.Differences)
			}
		})
	}
}

func TestTheHostIsRemovedAfterAnInterruption(t *testing.T) {
	b := verifytest.Broker(t)
	direct := b.ManagementURL
	var made atomic.Pointer[http.Request]
	watch(t, b, func(r *http.Request) {
		if r.Method == http.MethodPut && strings.HasPrefix(r.URL.Path, "/api/vhosts/") {
			made.Store(r)
		}
	})
	exists := func() bool {
		request, err := http.NewRequest(http.MethodGet, direct+made.Load().URL.Path, http.NoBody)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", made.Load().Header.Get("Authorization"))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		var host struct{ Name string }
		return json.NewDecoder(response.Body).Decode(&host) == nil && host.Name != ""
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	existed := false
	b.Progress = func(step int) {
		if step == 2 && ctx.Err() == nil {
			existed = exists()
			interrupt()
		}
	}
	_, err := b.Verify(ctx, steps(t, `{"op": "queue.declare", "queue": "q"}, {"op": "wait", "ms": 3600000}`))
	if !errors.Is(err, context.Canceled) || !existed || exists() {
		t.Errorf("error %v; the host existed during the run: %v, and after it: %v", err, existed, exists())
	}
}

func TestARestartUsesTheGivenCommand(t *testing.T) {
	r := verifytest.Check(t, verifytest.Broker(t), steps(t, `
		{"op": "queue.declare", "queue": "q", "durable": true},
		{"op": "basic.publish", "routing_key": "q", "body": "lost"},
		{"op": "basic.publish", "routing_key": "q", "body": "kept", "properties": {"delivery_mode": 2}},
		{"op": "broker.restart"},
		{"op": "basic.get", "queue": "q"}`))
	if r != nil && (len(r.Real) != 1 || r.Real[0].Body != "kept") {
		t.Errorf("after the restart the client saw %v", r.Real)
	}
}

func TestAnAlarmIsClearedAfterTheRun(t *testing.T) {
	b := verifytest.Broker(t)
	var switched []bool
	alarm := b.Alarm
	b.Alarm = func(ctx context.Context, active bool) error {
		switched = append(switched, active)
		return alarm(ctx, active)
	}
	r := verifytest.Check(t, b, steps(t, `{"op": "broker.alarm", "active": true}, {"op": "basic.publish", "body": "held"}`))
	if r != nil && (len(r.Real) != 1 || r.Real[0].Text != "low on memory" || !slices.Equal(switched, []bool{true, false})) {
		t.Errorf("the client saw %v, and the alarm was switched to %v", r.Real, switched)
	}
}

func TestWhatDependsOnTheHostsNameIsNotRecorded(t *testing.T) {
	cutInTheName := steps(t, `{"op": "basic.get", "queue": "`+strings.Repeat("q", 210)+`"}`)
	if _, err := verifytest.Broker(t).Record(t.Context(), cutInTheName); err == nil || !strings.Contains(err.Error(), "depends on the name") {
		t.Errorf("error %v", err)
	}
}
