package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const verifySecret = "s3cret"

func runVerify(t *testing.T, e *env, scenario string, args ...string) (code int, output string) {
	t.Helper()
	var out strings.Builder
	e.stdin, e.stdout, e.stderr = strings.NewReader(scenario), &out, &out
	code = execute(e, append([]string{"verify"}, args...))
	if strings.Contains(out.String(), verifySecret) {
		t.Errorf("the output holds the password:\n%s", &out)
	}
	return code, out.String()
}

func TestVerifyRefusesBeforeItChangesTheBroker(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != verifySecret {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.Method != http.MethodGet {
			t.Errorf("%s %s reached the broker", r.Method, r.URL)
		}
		_, _ = w.Write([]byte(`{"rabbitmq_version": "4.1.0"}`))
	}))
	defer api.Close()
	host := strings.TrimPrefix(api.URL, "http://")
	url := "amqp://ann:" + verifySecret + "@" + host + "/"
	const empty = `{"version": 1, "steps": []}`
	const restart = `{"version": 1, "steps": [{"op": "broker.restart"}]}`
	const stream = `{"version": 1, "steps": [{"op": "queue.declare", "queue": "q", "arguments": {"x-queue-type": "stream"}}]}`

	for _, c := range []struct {
		name, scenario, file, url, management string
		code                                  int
		want                                  string
	}{
		{"a URL as the file", empty, url, url, api.URL, misused, "give the broker with --url"},
		{"a slash in the password", empty, "-", "amqp://ann:1/" + verifySecret + "@" + host, api.URL, failed, "percent-encoded"},
		{"a bad escape", empty, "-", "amqp://ann:" + verifySecret + "%zz@" + host, api.URL, failed, "percent-encoded"},
		{"a bad management URL", empty, "-", url, "ann:" + verifySecret + "@" + host, failed, "management URL must look like"},
		{"a wrong password", empty, "-", url, "http://ann:" + verifySecret + "x@" + host, failed, "401 Unauthorized; check the password"},
		{"a faulty file", `{"version": 1}`, "-", url, api.URL, failed, `has no "steps"`},
		{"a restart without a command", restart, "-", url, api.URL, failed, "give one with --restart"},
		{"an alarm without a command", `{"version": 2, "steps": [{"op": "broker.alarm", "active": true}]}`, "-", url, api.URL, failed, "give one with --alarm"},
		{"what is not simulated", stream, "-", url, api.URL, failed, "step 1: not simulated: streams"},
		{"another version", restart, "-", url, api.URL, failed, "The broker is RabbitMQ 4.1.0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			code, output := runVerify(t, &env{ctx: t.Context()}, c.scenario, "--url", c.url, "--management", c.management, c.file)
			if code != c.code || !strings.Contains(output, c.want) {
				t.Errorf("exit code %d, want %d and %q in:\n%s", code, c.code, c.want, output)
			}
		})
	}
}
