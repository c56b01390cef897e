//go:build integration

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
)

// subPath is where the site is served, by a plain file server, as on any static host.
const subPath = "/some/where/"

var (
	amqplay string // the binary
	dist    string // the site's folder
	site    string // its URL
	browser *rod.Browser
)

func TestMain(m *testing.M) {
	code, err := run(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}

func run(m *testing.M) (code int, err error) {
	dir, err := os.MkdirTemp("", "amqplay-e2e")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)

	amqplay, dist = filepath.Join(dir, "amqplay"), filepath.Join(dir, "dist")
	for _, command := range [][]string{{"go", "build", "-o", amqplay, "../cmd/amqplay"}, {amqplay, "build", "-o", dist}} {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%v: %w\n%s", command, err, output)
		}
	}
	server := serveFolder(dist)
	defer server.Close()
	site = server.URL + subPath

	chromium, err := exec.LookPath(cmp.Or(os.Getenv("AMQPLAY_CHROMIUM"), "chromium"))
	if err != nil {
		return 0, errors.Join(errors.New("install Chromium, or name it in AMQPLAY_CHROMIUM"), err)
	}
	launch := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).UserDataDir(filepath.Join(dir, "profile")).
		Set("disable-component-update").Set("disable-quic").Set("disable-gpu")
	address, err := launch.Launch()
	if err != nil {
		return 0, err
	}
	defer launch.Kill()
	browser = rod.New().ControlURL(address).NoDefaultDevice()
	if err := browser.Connect(); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func serveFolder(dir string) *httptest.Server {
	return httptest.NewServer(http.StripPrefix(subPath, http.FileServer(http.Dir(dir))))
}
