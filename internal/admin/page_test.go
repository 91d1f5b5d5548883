package admin

import (
	"slices"
	"testing"

	"example.com/sluice/storage"
)

func TestPageSurvivesEncodingAndRefusesACut(t *testing.T) {
	page := Page{{"home", "#go", -1, storage.Reaction, "id", "a=b", ":bo PRIVMSG #go :\xff"}, {}}
	data, _ := page.GobEncode()
	var got Page
	if err := got.GobDecode(data); err != nil || !slices.Equal(got, page) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for size := 1; size < len(data); size++ {
		betweenEntries := size == len(data)-minEntrySize
		if err := got.GobDecode(data[:size]); (err == nil) != betweenEntries {
			t.Errorf("%d of %d bytes gave %v", size, len(data), err)
		}
	}
}
