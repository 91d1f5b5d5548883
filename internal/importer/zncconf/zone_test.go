package zncconf

import (
	"testing"
	"time"
)

func TestLocation(t *testing.T) {
	for timezone, want := range map[string]string{
		"Asia/Tokyo": "+0900", "UTC": "+0000", "GMT+2": "+0200", "GMT-3:30": "-0330", "UTC+2": "-0200", "JST-9": "+0900", "EST5": "-0500", "Etc/GMT+2": "-0200",
	} {
		zone, err := Location(timezone)
		if err != nil {
			t.Fatal(err)
		}
		if got := time.Unix(1e9, 0).In(zone).Format("-0700"); got != want {
			t.Errorf("%s is %s, want %s", timezone, got, want)
		}
	}
	if _, err := Location("Mars/Olympus"); err == nil {
		t.Error("an unknown zone was accepted")
	}
}
