package device

import (
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"

	"example.com/sluice/internal/network"
	"example.com/sluice/internal/rules"
	"example.com/sluice/storage"
)

const (
	defaultSearchLimit = 100
	// highlightSearchSpan bounds a search for highlights, which no index can serve.
	highlightSearchSpan = 7 * 24 * time.Hour
)

// handleSearch serves soju.im/search.
func handleSearch(n network.Locked, r *reply, m *ircmsg.Message) {
	q := storage.Query{Kinds: storage.Chat, Newest: true, Limit: defaultSearchLimit, Hide: n.Preferences.Ignored(n)}
	history := n.Network.History
	var in string
	var highlights bool
	for attribute := range strings.SplitSeq(strings.Join(m.Params, " "), ";") {
		name, value, _ := strings.Cut(attribute, "=")
		value = ircmsg.UnescapeTagValue(value)
		at, timeErr := time.Parse(time.RFC3339Nano, value)
		limit, _ := strconv.Atoi(value)
		switch {
		case name == "in":
			in = value
		case name == "from":
			q.From = value
		case name == "text":
			q.Text = value
		case name == "after" && timeErr == nil:
			q.After, q.Newest = storage.EndOf(storage.At(at)-1), false
		case name == "before" && timeErr == nil:
			q.Before = storage.EndOf(storage.At(at))
		case name == "limit" && limit > 0:
			q.Limit = min(limit, maxPage)
		case name == rules.Tag && value == "highlight":
			highlights = true
		case name != "":
			r.refuse("INVALID_PARAMS", "Invalid search attribute", name)
			return
		}
	}
	if highlights {
		highlighted := n.Preferences.Highlighted(n)
		q.Hide = func(r *storage.Record) bool { return !highlighted(r) }
		q.After.Time = max(q.After.Time, storage.At(n.Core.Now().Add(-highlightSearchSpan)))
	}
	answerFromHistory(r, func() (page, error) {
		records, buffers, err := storage.Search(network.BuffersToSearch(history, in), q)
		return page{records, func(hit *storage.Record) *storage.Buffer { return buffers[hit.SortKey()] }}, err
	}, func() { r.refuse("INTERNAL_ERROR", "The search could not be run") }, "soju.im/search")
}
