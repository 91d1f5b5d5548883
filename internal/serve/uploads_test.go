package serve

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sluice/internal/config"
)

func TestSizesInTheFile(t *testing.T) {
	for _, key := range []string{"upload-limit", "upload-quota", "user-history"} {
		for value, want := range map[string]string{
			"3.5": key + " is a whole number of bytes", "'3.5 b'": key + " is a whole number of bytes", "'1,5GB'": key + " is a size without a comma",
			"1e6": key + " is a size", "-1": key + " is a size", "true": key + " is a size",
			"4096": "4096 bytes", "'500 B'": "500 bytes", "'3.5KiB'": "3584 bytes",
		} {
			path := filepath.Join(t.TempDir(), "config.toml")
			if err := os.WriteFile(path, []byte("[serve]\n"+key+" = "+value), 0o600); err != nil {
				t.Fatal(err)
			}
			var file struct{ Serve Config }
			if _, err := config.Load(path, &file); err != nil {
				t.Fatal(err)
			}
			uploads, uploadsErr := file.Serve.uploadLimits()
			users, usersErr := file.Serve.userLimits()
			got := fmt.Sprint(map[string]int64{"upload-limit": uploads.Size, "upload-quota": uploads.Quota, "user-history": int64(users.History)}[key], " bytes")
			if err := cmp.Or(uploadsErr, usersErr); err != nil {
				got = err.Error()
			}
			if !strings.HasPrefix(got, want) {
				t.Errorf("%s = %s gives %s", key, value, got)
			}
		}
	}
}
