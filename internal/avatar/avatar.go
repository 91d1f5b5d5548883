// Package avatar fetches the pictures that other people name, within limits.
package avatar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif"  // a format of avatars
	_ "image/jpeg" // a format of avatars
	_ "image/png"  // a format of avatars
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // a format of avatars

	"example.com/sluice/internal/public"
)

const (
	size         = 64 // the width and height of a fetched picture
	maxBytes     = 4 << 20
	maxPixels    = 4096 * 2048
	maxRedirects = 3
	timeout      = 10 * time.Second
)

var errNotHTTPS = errors.New("only https:// pictures are fetched")

// A Fetcher is safe for concurrent use.
type Fetcher struct {
	client *http.Client
}

// NewFetcher returns one that reaches only public addresses. It uses no proxy, which would hide the address from that check.
func NewFetcher() *Fetcher {
	return newFetcher(&http.Transport{
		DialContext: (&net.Dialer{Control: public.Only}).DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
	})
}

func newFetcher(transport http.RoundTripper) *Fetcher {
	return &Fetcher{&http.Client{Transport: transport, Timeout: timeout, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		return checkScheme(r)
	}}}
}

func checkScheme(r *http.Request) error {
	if r.URL.Scheme != "https" {
		return errNotHTTPS
	}
	return nil
}

// Fetch returns the middle square of the picture at url, scaled to 64 by 64 pixels.
func (f *Fetcher) Fetch(ctx context.Context, url string) (image.Image, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.ReplaceAll(url, "{size}", strconv.Itoa(size)), nil)
	if err != nil || checkScheme(request) != nil {
		return nil, errNotHTTPS
	}
	response, err := f.client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which the caller has
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d", response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func decode(data []byte) (image.Image, error) {
	switch config, _, err := image.DecodeConfig(bytes.NewReader(data)); {
	case len(data) > maxBytes:
		return nil, fmt.Errorf("the picture is larger than %d MiB", maxBytes>>20)
	case err != nil:
		return nil, errors.New("not a PNG, JPEG, GIF or WebP picture")
	case config.Width == 0 || config.Height == 0 || config.Width > maxPixels/config.Height:
		return nil, fmt.Errorf("a picture of %d by %d pixels is not shown", config.Width, config.Height)
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return Scale(picture, size), nil
}

// Scale returns the middle square of a picture, with sides of that many pixels.
func Scale(picture image.Image, side int) *image.RGBA {
	whole := picture.Bounds()
	short := min(whole.Dx(), whole.Dy())
	middle := image.Rect(0, 0, short, short).Add(whole.Min).Add(image.Pt(whole.Dx()-short, whole.Dy()-short).Div(2))
	scaled := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.BiLinear.Scale(scaled, scaled.Bounds(), picture, middle, draw.Src, nil)
	return scaled
}
