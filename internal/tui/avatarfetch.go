package tui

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

	"example.com/sluice/internal/dial"
)

const (
	avatarSize      = 160 // the width and height of a fetched picture
	maxAvatarBytes  = 4 << 20
	maxAvatarPixels = 4096 * 2048
	maxRedirects    = 3
	avatarTimeout   = 10 * time.Second
)

var errNotHTTPS = errors.New("only https:// pictures are fetched")

// An avatarFetcher downloads the pictures that other people name, within limits. It is safe for concurrent use.
type avatarFetcher struct {
	client *http.Client
}

// publicTransport reaches only public addresses. It uses no proxy, which would hide the address from that check.
func publicTransport() *http.Transport {
	return &http.Transport{
		DialContext: (&net.Dialer{Control: dial.PublicOnly}).DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10,
	}
}

func newAvatarFetcher(transport http.RoundTripper) *avatarFetcher {
	return &avatarFetcher{&http.Client{Transport: transport, Timeout: avatarTimeout, CheckRedirect: func(r *http.Request, via []*http.Request) error {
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

// fetch returns the middle square of the picture at url, scaled to avatarSize.
func (f *avatarFetcher) fetch(ctx context.Context, url string) (image.Image, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.ReplaceAll(url, "{size}", strconv.Itoa(avatarSize)), nil)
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
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAvatarBytes+1))
	if err != nil {
		return nil, err
	}
	return decodeAvatar(data)
}

func decodeAvatar(data []byte) (image.Image, error) {
	switch config, _, err := image.DecodeConfig(bytes.NewReader(data)); {
	case len(data) > maxAvatarBytes:
		return nil, fmt.Errorf("the picture is larger than %d MiB", maxAvatarBytes>>20)
	case err != nil:
		return nil, errors.New("not a PNG, JPEG, GIF or WebP picture")
	case config.Width == 0 || config.Height == 0 || config.Width > maxAvatarPixels/config.Height:
		return nil, fmt.Errorf("a picture of %d by %d pixels is not shown", config.Width, config.Height)
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return scaleSquare(picture, avatarSize), nil
}

// scaleSquare returns the middle square of a picture, with sides of that many pixels.
func scaleSquare(picture image.Image, side int) *image.RGBA {
	whole := picture.Bounds()
	short := min(whole.Dx(), whole.Dy())
	middle := image.Rect(0, 0, short, short).Add(whole.Min).Add(image.Pt(whole.Dx()-short, whole.Dy()-short).Div(2))
	scaled := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.BiLinear.Scale(scaled, scaled.Bounds(), picture, middle, draw.Src, nil)
	return scaled
}
