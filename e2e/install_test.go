//go:build integration

package e2e

import (
	"archive/zip"
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shell runs a command in a folder, with more environment.
func shell(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return string(output)
}

// clone returns a repository with one commit of the project as it stands.
func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	shell(t, "..", nil, "sh", "-c", `git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -cf - -T - | tar -xf - -C "$0"`, dir)
	shell(t, dir, nil, "sh", "-c", "git init -qb main && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm test")
	return dir
}

// serves starts a binary outside the checkout, and plays the example that it serves.
func serves(t *testing.T, binary string, env ...string) *tab {
	t.Helper()
	serve := exec.CommandContext(t.Context(), binary, "serve", "--addr", "127.0.0.1:0")
	serve.Dir, serve.Env, serve.Stderr = t.TempDir(), append(os.Environ(), env...), t.Output()
	serve.Cancel = func() error { return serve.Process.Signal(os.Interrupt) }
	out, err := serve.StdoutPipe()
	if err == nil {
		err = serve.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = serve.Wait()
		if !serve.ProcessState.Success() {
			t.Errorf("on Ctrl-C it ended with %v", serve.ProcessState)
		}
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil || !strings.HasPrefix(line, "amqplay is at http://127.0.0.1:") {
		t.Fatalf("%v: %s", err, line)
	}
	b := newTab(t).visit(strings.Fields(line)[3])
	b.playOut("dead-lettered")
	return b
}

func TestPackageServesWithoutGoAndItsZipFromASubPath(t *testing.T) {
	dir := clone(t)
	shell(t, dir, nil, "make", "package")
	unpacked := t.TempDir()
	shell(t, unpacked, nil, "sh", "-c", `tar -xzf "$0"/release/*.tar.gz`, dir)
	serves(t, filepath.Join(unpacked, "amqplay"), "PATH=").until("the program to have come compressed",
		`() => performance.getEntriesByType("resource").some(e => e.name.endsWith(".wasm") && e.encodedBodySize < e.decodedBodySize / 3)`)

	archive, err := zip.OpenReader(filepath.Join(dir, "release", "amqplay-site.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	folder := t.TempDir()
	if err := os.CopyFS(folder, archive); err != nil {
		t.Fatal(err)
	}
	server := serveFolder(folder)
	defer server.Close()
	newTab(t).visit(server.URL + subPath).playOut("dead-lettered")
}

func TestGoInstallFromAGitURLServes(t *testing.T) {
	// A module cache of its own keeps this commit out of the user's, which stands in for the network.
	dir, bin := clone(t), t.TempDir()
	proxies := strings.Fields(shell(t, "..", nil, "go", "env", "GOMODCACHE", "GOPROXY", "GOCACHE"))
	env := []string{
		"GOBIN=" + bin, "GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw", "GOPRIVATE=github.com/amqplay", "GOSUMDB=off",
		"GOPROXY=file://" + proxies[0] + "/cache/download," + proxies[1], "GOCACHE=" + proxies[2], "XDG_CACHE_HOME=" + t.TempDir(),
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/amqplay/amqplay",
	}
	shell(t, bin, env, "go", "install", "github.com/amqplay/amqplay/cmd/amqplay@main")
	serves(t, filepath.Join(bin, "amqplay"), env...)
}
