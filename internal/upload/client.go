package upload

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

// A Client posts files to the FILEHOST of Sluice or another server. Its caller decides whether that URL may be given the password.
type Client struct {
	URL            *url.URL
	TLS            *tls.Config
	User, Password string
}

var errStalled = errors.New("the server has taken nothing for a minute")

// Post sends a file, and returns its link.
func (c Client) Post(ctx context.Context, file File) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTimeout, func() { cancel(errStalled) })
	defer stalled.Stop()
	body := WithProgress(file.Body, func(int64) { stalled.Reset(stallTimeout) })
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL.String(), body)
	if err != nil {
		return "", err
	}
	request.ContentLength = file.Size
	// A refusal that comes while the file is being sent can be lost with the connection.
	request.Header.Set("Expect", "100-continue")
	request.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	if mediaType := mime.TypeByExtension(path.Ext(file.Name)); mediaType != "" {
		request.Header.Set("Content-Type", mediaType)
	}
	if file.Avatar {
		request.Header.Set(avatarHeader, "?1")
	}
	if c.User != "" {
		request.SetBasicAuth(c.User, c.Password)
	}
	// A transport follows no redirect, which could lead the password elsewhere.
	response, err := (&http.Transport{TLSClientConfig: c.TLS, DisableKeepAlives: true, ExpectContinueTimeout: 3 * time.Second}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	return linkIn(response)
}

func linkIn(response *http.Response) (string, error) {
	if response.StatusCode != http.StatusCreated {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 300)) // the status alone will do
		if words := strings.Fields(string(reason)); len(words) > 0 && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
			return "", errors.New(strings.Join(words, " "))
		}
		return "", fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	link, err := response.Location()
	if err != nil || link.Scheme != "https" && link.Scheme != "http" {
		return "", errors.New("the server gave no link")
	}
	return link.String(), nil
}

// WithProgress returns a reader that calls report after each read of r, with the bytes read so far.
func WithProgress(r io.Reader, report func(total int64)) io.Reader {
	return &progressReader{r: r, report: report}
}

type progressReader struct {
	r      io.Reader
	report func(int64)
	total  int64
}

func (p *progressReader) Read(b []byte) (int, error) {
	n, err := p.r.Read(b)
	p.total += int64(n)
	p.report(p.total)
	return n, err
}
