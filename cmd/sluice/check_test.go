package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/internal/admin"
)

// damagedDataDir returns a data folder whose block of #go cannot be unpacked.
func damagedDataDir(t *testing.T) string {
	t.Helper()
	dir := newDataDir(t)
	path := filepath.Join(dir, "sluice.db")
	file, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.ReplaceAll(file, []byte("\x28\xb5\x2f\xfd"), []byte("\x28\xb5\x2f\xfc")), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestCheckNamesTheOwnerOfDamageAndFails(t *testing.T) {
	dir := damagedDataDir(t)
	backup := filepath.Join(t.TempDir(), "backup")
	shell(t, dir, "backup", backup)
	expectDamage := func(path string) {
		var out bytes.Buffer
		var got admin.Checked
		root := newRoot()
		root.SetOut(&out)
		root.SetArgs([]string{"check", path, "--json"})
		err := root.ExecuteContext(t.Context())
		if !errors.Is(err, errDamaged) || json.Unmarshal(out.Bytes(), &got) != nil || !strings.Contains(out.String(), `"user":"al","network":"home","buffer":"#go"`) {
			t.Errorf("%s gave %s and the error %v", path, &out, err)
		}
	}
	expectDamage(backup)
	expectDamage(dir)
	startBouncer(t, dir)
	expectDamage(dir)
}

func TestRepairMakesASoundFolderWithTheGapMarked(t *testing.T) {
	dir, into := damagedDataDir(t), filepath.Join(t.TempDir(), "repaired")
	shell(t, dir, "check", "--repair", "--into", into)
	shell(t, into, "check")
	for _, dir := range []string{dir, into} {
		if out := shell(t, dir, "export"); !strings.Contains(out, "Messages are missing here") {
			t.Errorf("%s has %q", dir, out)
		}
	}
}
