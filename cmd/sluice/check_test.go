package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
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

func TestCheckNamesTheKeptJournalThatMakesItFail(t *testing.T) {
	const name = "journal-00000900"
	dir := newDataDir(t)
	addJournal := func(dir, name string) {
		// An entry of four bytes, with a wrong checksum.
		if err := os.WriteFile(filepath.Join(dir, name), []byte("\x04\x00\x00\x00sum!text"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check := func(dir string) error {
		root := newRoot()
		root.SetOut(io.Discard)
		root.SetArgs([]string{"check", dir})
		return root.ExecuteContext(t.Context())
	}
	kept := filepath.Join(dir, "damaged-"+name)
	expectRemedy := func() {
		t.Helper()
		if err := check(dir); err == nil || !strings.Contains(err.Error(), "delete "+kept+" ") {
			t.Errorf("got %v", err)
		}
	}
	addJournal(dir, name)
	if err := check(dir); !errors.Is(err, errDamaged) {
		t.Errorf("before a recovery: %v", err)
	}
	shell(t, dir, "status")
	expectRemedy()
	startBouncer(t, dir)
	expectRemedy()
	if err := errors.Join(os.Remove(kept), check(dir)); err != nil {
		t.Errorf("after the remedy: %v", err)
	}

	worse := damagedDataDir(t)
	addJournal(worse, "damaged-"+name)
	if err := check(worse); !errors.Is(err, errDamaged) {
		t.Errorf("with a damaged block too: %v", err)
	}
}
