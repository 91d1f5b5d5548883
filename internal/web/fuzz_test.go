package web

import (
	"net/http"
	"net/url"
	"testing"
)

// FuzzQuery asks for every page with any value in one field. None may fail, or take the value for markup.
func FuzzQuery(f *testing.F) {
	for field, value := range map[string]string{
		"before": "1700000000000-5", "after": "1-1", "at": "0-0", "date": "2027-01-04", "q": "text from:cy", "from": "cy",
		"page": "2", "buffer": "#hers", "format": "json", "preset": "libera", "next": "/devices", "code": "x",
	} {
		f.Add(field, value)
	}
	f.Fuzz(func(t *testing.T, field, value string) {
		s := newScene(t)
		query, _ := url.ParseQuery(furnish(s)[1:])
		root := s.logIn("root")
		for _, value := range []string{value, value + "<markup>"} {
			query.Set(field, value)
			for _, rt := range routes {
				if method, path := rt.example("?" + query.Encode()); method == http.MethodGet {
					if got := root.get(path).lacks("<markup>"); got.Code >= http.StatusInternalServerError {
						t.Errorf("%s gives status %d", path, got.Code)
					}
				}
			}
		}
	})
}
