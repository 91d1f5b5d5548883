package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/storage"
)

func showBuffers(r *request) error {
	list, err := run(r, admin.ListBuffers{Window: r.form.window(), HideIgnored: true})
	if err != nil {
		return err
	}
	return r.render("buffers", "History", paged[admin.Buffer]{list.Buffers, r.form.pager("/history", list.Total)})
}

// formatKey and parseKey write and read the place of a line in an address.
func formatKey(key storage.SortKey) string { return fmt.Sprintf("%d.%d", key.Time, key.Seq) }

func parseKey(text string) (key storage.SortKey, err error) {
	if _, err := fmt.Sscanf(text, "%d.%d", &key.Time, &key.Seq); err != nil {
		return key, statusError{http.StatusBadRequest, errors.New("the address names no place in history")}
	}
	return key, nil
}

// A transcript is an excerpt of history, with the addresses of those before and after it, if any.
type transcript struct {
	Lines        []line
	Older, Newer string
}

func showBuffer(r *request) error {
	read := admin.ReadBuffer{Scope: r.scope(), Buffer: r.form.Get("buffer"), Side: admin.Before, Place: storage.End}
	var err error
	switch f := r.form; {
	case f.Get("at") != "":
		read.Side = admin.Around
		read.Place, err = parseKey(f.Get("at"))
	case f.Get("before") != "":
		read.Place, err = parseKey(f.Get("before"))
	case f.Get("after") != "":
		read.Side = admin.After
		read.Place, err = parseKey(f.Get("after"))
	case f.Get("date") != "" && f.problem == "":
		day, err := time.Parse(time.DateOnly, f.Get("date"))
		if err != nil {
			return r.reject("date", errors.New("write a date as 2026-12-31"), showBuffer)
		}
		read.Side, read.Place = admin.After, storage.StartOf(storage.At(day))
	}
	if err != nil {
		return err
	}
	excerpt, err := run(r, read)
	if err != nil {
		return statusError{http.StatusNotFound, err}
	}
	t := transcript{Lines: newLines(excerpt.Lines, nil)}
	for i := range t.Lines {
		t.Lines[i].Chosen = read.Side == admin.Around && excerpt.Lines[i].Key == read.Place
	}
	if last := len(t.Lines) - 1; last >= 0 {
		if excerpt.Older {
			t.Older = link(r.URL.Path, "network", read.Network, "buffer", read.Buffer, "before", t.Lines[0].Key) + "#end"
		}
		if excerpt.Newer {
			t.Newer = link(r.URL.Path, "network", read.Network, "buffer", read.Buffer, "after", t.Lines[last].Key)
		}
	}
	return r.render("buffer", bufferTitle(read.Buffer), t)
}

func bufferTitle(name string) string {
	if name == storage.ServerBuffer {
		return "Server messages"
	}
	return plainText(name)
}

func showSearch(r *request) error {
	networks, err := networkOptions(r)
	if err != nil {
		return err
	}
	data := struct {
		transcript
		Networks []option
		Searched bool
		// SearchedBack is the day at which the search has stopped early, if it has.
		SearchedBack string
	}{Networks: orAllNetworks(networks)}
	find := admin.FindMessages{Scope: r.scope(), Buffer: r.form.Get("buffer"), Text: r.form.Get("q"), From: r.form.Get("from")}
	if data.Searched = find.Text+find.From != "" && r.form.problem == ""; data.Searched {
		if before := r.form.Get("before"); before != "" {
			if find.Before, err = parseKey(before); err != nil {
				return err
			}
		}
		hits, err := run(r, find)
		if err != nil {
			return r.reject("buffer", err, showSearch)
		}
		slices.Reverse(hits.Lines)
		data.Lines = newLines(hits.Lines, strings.Fields(find.Text))
		before := func(key string) string {
			return link(r.URL.Path, "q", find.Text, "from", find.From, "network", find.Network, "buffer", find.Buffer, "before", key)
		}
		if hits.Older {
			data.Older = before(data.Lines[len(data.Lines)-1].Key)
		} else if hits.Unsearched != (storage.SortKey{}) {
			data.Older, data.SearchedBack = before(formatKey(hits.Unsearched)), hits.Unsearched.Time.Time().Format("2 January 2006")
		}
	}
	return r.render("search", "Search", data)
}
