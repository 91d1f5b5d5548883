package report_test

import (
	"strings"
	"testing"

	"example.com/sluice/internal/report"
)

func TestWrappedJSONBreaksBetweenValuesWhereItCan(t *testing.T) {
	var out strings.Builder
	if err := report.WrappedJSON(&out, []string{"a", `b",c`, "d", "日本語日本語"}, 12); err != nil {
		t.Fatal(err)
	}
	if want := `["a",` + "\n" + `"b\",c","d",` + "\n\"日本語\n日本語\"]\n"; out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}
