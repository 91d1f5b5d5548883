package storage

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withUploads returns a store in which al has the files a, b and c.
func withUploads(t *testing.T) (*Store, Uploads) {
	t.Helper()
	s, err := Open(t.TempDir(), func(error) {})
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	ok(t, s.AddUser(User{Name: "al"}))
	u := NewUploads(s)
	for _, id := range []string{"a", "b", "c"} {
		ok(t, u.Commit(writeUpload(t, u, id)))
	}
	return s, u
}

func writeUpload(t *testing.T, u Uploads, id string) Upload {
	t.Helper()
	up := Upload{ID: id, User: "al"}
	ok(t, u.Write(&up, func(f *os.File) error { _, err := f.WriteString("the content of " + id); return err }))
	return up
}

func expectUploadFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	files, _ := os.ReadDir(filepath.Join(dir, uploadsName))
	for _, f := range files {
		if data, _ := os.ReadFile(filepath.Join(dir, uploadsName, f.Name())); string(data) != "the content of "+f.Name() {
			t.Errorf("%s holds %q", f.Name(), data)
		}
		got = append(got, f.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the files are %v, want %v", got, want)
	}
}

func expectLostUploads(t *testing.T, r Report, err error, want string) {
	t.Helper()
	ok(t, err)
	got := ""
	for _, d := range r.Damage {
		if got += strings.Fields(d.Detail)[2]; d.Part != UploadPart || d.User != "al" {
			t.Errorf("unexpected damage: %+v", d)
		}
	}
	if got != want {
		t.Errorf("lost %q, want %q", got, want)
	}
}

func TestACrashLeavesEachUploadWholeOrAbsent(t *testing.T) {
	s, u := withUploads(t)
	writeUpload(t, u, "uncommitted")
	ok(t, os.Rename(u.path("b"), u.path("b")+pendingSuffix))
	_, err := u.Recover()
	ok(t, err)
	expectUploadFiles(t, s.dir, "a", "b", "c")
}

func TestALostUploadCostsOnlyItself(t *testing.T) {
	s, u := withUploads(t)
	ok(t, os.Remove(u.path("a")))
	r, err := s.Check()
	expectLostUploads(t, r, err, "a")

	dir := t.TempDir()
	backup, restored := filepath.Join(dir, "backup"), filepath.Join(dir, "restored")
	damaged := bytes.Replace(backupOf(t, s), []byte("content of b"), []byte("contempt f b"), 1)
	ok(t, os.WriteFile(backup, damaged, 0o600))
	ok(t, Restore(restored, bytes.NewReader(damaged)))
	expectUploadFiles(t, restored, "c")
	for _, path := range []string{backup, restored} {
		r, err = Repair(path, path+".repaired")
		expectLostUploads(t, r, err, "ab")
		expectUploadFiles(t, path+".repaired", "c")
		r, err = Check(path + ".repaired")
		expectLostUploads(t, r, err, "")
	}
}

func TestABackupThatIsCutShortInItsUploadsIsRepaired(t *testing.T) {
	s, _ := withUploads(t)
	whole, path := backupOf(t, s), filepath.Join(t.TempDir(), "backup")
	cut, _, _ := bytes.Cut(whole, []byte("content of c"))
	ok(t, os.WriteFile(path, cut, 0o600))
	r, err := Repair(path, path+".repaired")
	if ok(t, err); r.Users != 1 || slices.ContainsFunc(r.Damage, func(d Damage) bool { return d.Part == JournalPart }) {
		t.Errorf("got %+v", r)
	}
}
