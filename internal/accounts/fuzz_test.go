package accounts

import (
	"strconv"
	"testing"

	"example.com/sluice/storage"
)

// FuzzLimits checks that only the word for no limit lifts one, and that a limit reads back from its number.
func FuzzLimits(f *testing.F) {
	f.Add("3.5 MiB")
	f.Add("8EiB")
	f.Add("+100")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(setting, text string) (storage.Limit, error){ParseSize, ParseNetworks, ParseDevices} {
			limit, err := parse("limit", text)
			if err != nil || text == NoLimit {
				continue
			}
			if again, err := parse("limit", strconv.FormatInt(int64(limit), 10)); limit <= 0 || again != limit {
				t.Errorf("%q is %d, which reads back as %d, %v", text, limit, again, err)
			}
		}
	})
}
