package device

import (
	"slices"
	"testing"
)

func TestTokenChangesWithdrawOnlyWhatIsGone(t *testing.T) {
	got := tokenChanges([]string{"WHOX", "NICKLEN=9", "SAFELIST"}, []string{"NICKLEN=30", "SAFELIST", "BOT=B"})
	if want := []string{"-WHOX", "NICKLEN=30", "BOT=B"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
