//go:build integration

// Package clients_test runs client libraries' own test suites against the server.
// The suites are downloaded, and not kept here.
package clients_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/broker"
)

const controlVariable = "AMQPLAY_TEST_CONTROL"

// TestMain makes this program the rabbitmqctl that a suite calls to raise a memory alarm.
func TestMain(m *testing.M) {
	if control := os.Getenv(controlVariable); control != "" {
		response, err := http.Get(control + "/" + strings.Join(os.Args[1:], "/"))
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
			fmt.Println("rabbitmqctl", os.Args[1:], "has failed:", err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func serve(t *testing.T) (server *broker.Server, port string) {
	t.Helper()
	// Three of amqp091-go's tests check nothing on a server of another name.
	server, listener := broker.New(broker.Config{Password: "guest", Product: "RabbitMQ"}), must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return server, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%.200s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestAmqp091Go(t *testing.T) {
	server, port := serve(t)
	rabbitmqctl := http.NewServeMux()
	rabbitmqctl.HandleFunc("/set_vm_memory_high_watermark/{fraction}", func(_ http.ResponseWriter, r *http.Request) {
		server.SetAlarm(must(strconv.ParseFloat(r.PathValue("fraction"), 64)) < 0.01)
	})
	control := httptest.NewServer(rabbitmqctl)
	defer control.Close()
	env := []string{
		"AMQP_URL=amqp://guest:guest@127.0.0.1:" + port + "/",
		"RABBITMQ_RABBITMQCTL_PATH=" + must(os.Executable()), controlVariable + "=" + control.URL,
	}

	module := run(t, ".", nil, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/rabbitmq/amqp091-go")
	suite := filepath.Join(t.TempDir(), "suite")
	run(t, module, nil, "go", "test", "-tags", "integration", "-c", "-o", suite)
	for _, file := range []string{"integration_test.go", "connection_test.go"} {
		source := string(must(os.ReadFile(filepath.Join(module, file))))
		var names []string
		for _, match := range regexp.MustCompile(`(?m)^func (Test\w+)\(t \*testing.T\)`).FindAllStringSubmatch(source, -1) {
			names = append(names, match[1])
		}
		out := run(t, module, env, suite, "-test.v", "-test.timeout", "5m", "-test.run", "^("+strings.Join(names, "|")+")$")
		passed := strings.Count(out, "\n--- PASS")
		t.Logf("%s: %d of %d pass", file, passed, len(names))
		if passed == 0 || passed != len(names) {
			t.Error(out)
		}
	}
}

// TestPika takes the source from Debian, as the package on PyPI has no tests.
func TestPika(t *testing.T) {
	_, port := serve(t)
	dir := t.TempDir()
	run(t, dir, []string{"PORT=" + port}, "sh", "-ec", `
		mkdir -p lists/partial sources
		sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources > sources/debian.sources
		apt="apt-get -qq -o Dir::Etc::sourcelist=- -o Dir::Etc::sourceparts=$PWD/sources -o Dir::State::lists=$PWD/lists -o Dir::Cache=$PWD"
		$apt update
		$apt source --download-only python-pika
		tar -x --strip-components 1 -f python-pika_*.orig.tar.gz
		sed -i "s/5672/$PORT/" tests/acceptance/blocking_adapter_test.py`)
	out := run(t, dir, nil, "sh", "-c", "python3 -m unittest tests.acceptance.blocking_adapter_test || true")
	// Older versions have one test that fails on RabbitMQ 4 too, which closes only the channel.
	const outdated = `ChannelClosedByBroker: \(406, "PRECONDITION_FAILED - unknown exchange type 'ZZwwInvalid'"\)\s+-+\s+`
	summary := regexp.MustCompile(`Ran \d\d+ tests .*\s+OK$|` + outdated + `Ran \d\d+ tests .*\s+FAILED \(errors=1\)$`).FindString(out)
	if summary == "" {
		t.Error(out)
	}
	t.Log(summary)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
