package tui

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/sluice/internal/dial"
)

func TestFetchKeepsToItsLimits(t *testing.T) {
	mux := http.NewServeMux()
	for path, bounds := range map[string]image.Rectangle{"/160.png": image.Rect(0, 0, 300, 100), "/wide": image.Rect(0, 0, 4096, 2049)} {
		var encoded bytes.Buffer
		if err := png.Encode(&encoded, image.NewGray(bounds)); err != nil {
			t.Fatal(err)
		}
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(encoded.Bytes()) })
	}
	mux.HandleFunc("/heavy", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxAvatarBytes+1)) })
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) })
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	server := httptest.NewTLSServer(mux)
	defer server.Close()
	plain := strings.Replace(server.URL, "https", "http", 1)
	mux.Handle("/downgrade", http.RedirectHandler(plain+"/160.png", http.StatusFound))
	fetcher := newAvatarFetcher(server.Client().Transport)

	if picture, err := fetcher.fetch(t.Context(), server.URL+"/{size}.png"); err != nil || picture.Bounds().Dx() != avatarSize {
		t.Errorf("a good picture: %v", err)
	}
	for url, want := range map[string]string{
		server.URL + "/wide": "pixels", server.URL + "/heavy": "MiB", server.URL + "/page": "not a PNG", server.URL + "/gone": "404",
		server.URL + "/loop": "redirects", server.URL + "/downgrade": "https", plain + "/160.png": "https",
	} {
		if _, err := fetcher.fetch(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
	if _, err := newAvatarFetcher(publicTransport()).fetch(t.Context(), server.URL+"/160.png"); !errors.Is(err, dial.ErrPrivate) {
		t.Errorf("a picture on loopback: %v", err)
	}
}
