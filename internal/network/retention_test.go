package network

import (
	"testing"
	"time"
)

func FuzzAge(f *testing.F) {
	for _, seed := range []string{"36h", "200y", "9223372036854775807d", "-1w", "1dd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if age, err := ParseAge(text); err == nil && text != "" && age < time.Hour {
			t.Errorf("%q would keep history for %v", text, age)
		}
	})
}
