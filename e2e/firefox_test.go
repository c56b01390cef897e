//go:build integration

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// firefox drives Firefox through geckodriver, with the few WebDriver commands that one journey needs.
type firefox struct {
	t       *testing.T
	session string
}

// eventually retries until try succeeds.
func (f *firefox) eventually(try func() error) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if err := try(); err == nil {
			return
		} else if time.Now().After(deadline) {
			f.t.Fatal(err)
		}
	}
}

func (f *firefox) command(method, path, body string, result any) error {
	request, err := http.NewRequest(method, f.session+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(fmt.Errorf("%s %s: %.300s", path, body, reply.Value), err)
	}
	return json.Unmarshal(reply.Value, result)
}

// on sends a command to the element that matches a selector.
func (f *firefox) on(selector, method, path, body string, result any) error {
	var element map[string]string
	err := f.command(http.MethodPost, "/element", fmt.Sprintf(`{"using": "css selector", "value": %q}`, selector), &element)
	for _, id := range element {
		err = f.command(method, "/element/"+id+path, body, result)
	}
	return err
}

func (f *firefox) act(selector, path, body string) {
	f.t.Helper()
	f.eventually(func() error { return f.on(selector, http.MethodPost, path, body, new(json.RawMessage)) })
}

func (f *firefox) click(selector string) { f.act(selector, "/click", "{}") }

func (f *firefox) sees(selector, want string) {
	f.t.Helper()
	f.eventually(func() error {
		var text string
		if err := f.on(selector, http.MethodGet, "/property/textContent", "", &text); err != nil || !strings.Contains(text, want) {
			return errors.Join(fmt.Errorf("%s lacks %q: %s", selector, want, text[max(len(text)-300, 0):]), err)
		}
		return nil
	})
}

func startFirefox(t *testing.T, downloads string) *firefox {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	free.Close()
	_, port, _ := net.SplitHostPort(free.Addr().String())
	binary, err := exec.LookPath("firefox")
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	driver := exec.Command("geckodriver", "--port", port, "--websocket-port", "0")
	err = errors.Join(err, driver.Start())
	if err != nil {
		t.Fatalf("this test needs firefox and geckodriver, which scripts/install-tools fetches: %v", err)
	}
	f := &firefox{t, "http://" + free.Addr().String()}
	t.Cleanup(func() {
		_ = f.command(http.MethodDelete, "", "", new(json.RawMessage))
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})

	var started struct{ SessionID string }
	f.eventually(func() error {
		return f.command(http.MethodPost, "/session", fmt.Sprintf(`{"capabilities": {"alwaysMatch": {"moz:firefoxOptions": {
			"binary": %q, "args": ["-headless", "-width=1440", "-height=990"],
			"prefs": {"browser.download.folderList": 2, "browser.download.dir": %q}}}}}`, binary, downloads), &started)
	})
	f.session += "/session/" + started.SessionID
	return f
}

func TestJourneyInFirefox(t *testing.T) {
	downloads := t.TempDir()
	f := startFirefox(t, downloads)
	f.eventually(func() error {
		return f.command(http.MethodPost, "/url", fmt.Sprintf(`{"url": %q}`, site), new(json.RawMessage))
	})
	f.click("[aria-label=Pause]")
	f.click(`[aria-label="Back to the start"]`)
	for range 10 { // to where A, B and C have been published
		f.click(`[aria-label="Step forward"]`)
	}
	f.act("#field-body", "/value", `{"text": " from Firefox\ue007"}`)
	f.sees(".lines", "E (priority 1) went ahead")

	f.click("[data-input=speed] option:last-child")
	f.click("[aria-label=Play]")
	f.sees(".lines", "worker acked C")
	f.click(".queue " + message("E") + " .halo")
	f.sees(".panel .why", "expired at the head of backups")
	f.sees(".death", `"3000"`)

	f.click(".top [data-arg*=export]")
	f.click("dialog [data-arg*=go-replay]")
	f.sees(".predicted", "from Firefox")
	f.click("[data-action=download-export]")
	f.eventually(func() error {
		archive, err := os.ReadFile(filepath.Join(downloads, "go-replay.zip"))
		if !bytes.Contains(archive, []byte("go-replay/main.go")) {
			return errors.Join(errors.New("no program was downloaded"), err)
		}
		return nil
	})
}
