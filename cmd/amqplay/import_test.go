package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/amqplay/amqplay/export"
)

func TestImportThenExport(t *testing.T) {
	const file = `{"queues": [{"name": "a", "vhost": "/"}, {"name": "log", "vhost": "shop", "arguments": {"x-queue-type": "stream"}}]}`
	code, scenario, notes := call(t, file, "import", "--vhost", "shop", "-")
	if code != 0 || !strings.Contains(scenario, `"queue":"log"`) || strings.Contains(scenario, `"queue":"a"`) || !strings.Contains(notes, `"stream"`) {
		t.Fatalf("exit code %d with\n%s\nand\n%s", code, scenario, notes)
	}
	for _, form := range export.Forms {
		dir := t.TempDir()
		code, stdout, stderr := call(t, scenario, "export", "--as", form.Name, "-o", dir, "-")
		if form.Name != "go-replay" && !regexp.MustCompile(`From the import: .*"stream"`).MatchString(stderr) {
			t.Errorf("%s does not say that it has a stand-in: %q", form.Name, stderr)
		}
		if written, _ := os.ReadDir(dir); code != 0 || len(written) == 0 || !strings.Contains(stdout, form.Run[len(form.Run)-1]) {
			t.Errorf("%s: exit code %d with\n%s%s", form.Name, code, stdout, stderr)
		}
	}
}

func TestImportAndExportNameTheirFaults(t *testing.T) {
	const two = `{"vhosts": [{"name": "a"}, {"name": "b"}]}`
	for _, c := range []struct {
		stdin, want string
		code        int
		args        []string
	}{
		{two, `["a" "b"]; choose one with --vhost`, failed, []string{"import", "-"}},
		{two, `no virtual host "c"`, failed, []string{"import", "--vhost", "c", "-"}},
		{"{\n\"queues\": 1}", "standard input: line 2", failed, []string{"import", "-"}},
		{"", "missing.json", failed, []string{"import", filepath.Join(t.TempDir(), "missing.json")}},
		{"", `"go","go-replay"`, misused, []string{"export", "--as", "cobol", "-o", t.TempDir(), "-"}},
	} {
		if code, stdout, stderr := call(t, c.stdin, c.args...); code != c.code || stdout != "" || !strings.Contains(stderr, c.want) {
			t.Errorf("%q: exit code %d with %q and %q, want %d and %q", c.args, code, stdout, stderr, c.code, c.want)
		}
	}
}
