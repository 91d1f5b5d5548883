package push

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	webpush "github.com/ergochat/webpush-go/v2"

	"example.com/sluice/internal/dial"
	"example.com/sluice/internal/textio"
)

const (
	requestTimeout = 15 * time.Second
	// timeToLive is how long a push service keeps a push for a phone that is off.
	timeToLive = 7 * 24 * time.Hour
	// recordSize is that of every Web Push body. Services that forward it in base64 have room for little more.
	recordSize = 2048
	// maxPayload is what the header, the padding delimiter and the authentication tag of RFC 8291 leave of a record.
	maxPayload = recordSize - 86 - 1 - 16
	// ntfy turns a body of more than 4,096 bytes, or one that is not UTF-8, into an attachment.
	maxNtfyText  = 4000
	maxNtfyTitle = 200
)

var errNoKey = errors.New("the bouncer has no key for Web Push; its log says why")

// A refusalError is an endpoint's answer other than success.
type refusalError struct {
	status     int
	retryAfter time.Duration
}

func (e refusalError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("it answered %d %s", e.status, http.StatusText(e.status)))
}

// An unreachableError says why there was no answer.
type unreachableError string

func (e unreachableError) Error() string { return string(e) }

// isTemporary reports whether the same push may succeed later, and how long the endpoint has asked us to wait.
func isTemporary(err error) (wait time.Duration, ok bool) {
	if e, refused := errors.AsType[refusalError](err); refused {
		return e.retryAfter, e.status >= 500 || e.status == http.StatusTooManyRequests || e.status == http.StatusRequestTimeout
	}
	_, ok = errors.AsType[unreachableError](err)
	return 0, ok
}

func isGone(err error) bool {
	e, _ := errors.AsType[refusalError](err)
	return e.status == http.StatusNotFound || e.status == http.StatusGone
}

// send makes one attempt to push an event. Its errors are safe to show: they quote neither the URL nor the endpoint's words.
func (s *Service) send(ctx context.Context, t Target, e event) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	post := s.postWebhook
	if !t.isWebhook() {
		if s.vapid == nil {
			return errNoKey
		}
		post = s.postWebPush
	}
	response, err := post(ctx, t, e)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	return refusalError{response.StatusCode, retryAfter(response.Header.Get("Retry-After"))}
}

func (s *Service) postWebPush(ctx context.Context, t Target, e event) (*http.Response, error) {
	keys, err := webpush.DecodeSubscriptionKeys(t.Auth, t.P256DH)
	if err != nil {
		return nil, err
	}
	urgency := webpush.UrgencyHigh
	if e.kind == readEvent {
		urgency = webpush.UrgencyNormal // it is not worth waking a phone
	}
	return webpush.SendNotification(ctx, []byte(e.line(maxPayload)), &webpush.Subscription{Endpoint: t.URL, Keys: keys}, &webpush.Options{
		HTTPClient: s.client(t), RecordSize: recordSize, Subscriber: s.contact, TTL: int(timeToLive.Seconds()), Urgency: urgency, VAPIDKeys: s.vapid,
	})
}

func (s *Service) postWebhook(ctx context.Context, t Target, e event) (*http.Response, error) {
	header := http.Header{}
	var body []byte
	if t.Format == Ntfy {
		body = []byte(valid(cmp.Or(textio.Escape(e.text()), "(no text)"), maxNtfyText))
		header.Set("Content-Type", "text/plain; charset=utf-8")
		// ntfy decodes RFC 2047 in headers. A title is always encoded, so that a name which looks encoded stays as it is.
		header.Set("Title", "=?UTF-8?B?"+base64.StdEncoding.EncodeToString([]byte(valid(textio.Escape(e.title()), maxNtfyTitle)))+"?=")
	} else {
		var err error
		if body, err = json.Marshal(e.document()); err != nil {
			return nil, err
		}
		header.Set("Content-Type", "application/json")
	}
	if t.Token != "" {
		header.Set("Authorization", "Bearer "+t.Token)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	return s.client(t).Do(request)
}

// client returns one that follows no redirect, uses no proxy and keeps no connection.
func (s *Service) client(t Target) *http.Client {
	transport := s.Transport
	if transport == nil {
		transport = &http.Transport{
			DialContext: dial.From("", t.Restricted), ForceAttemptHTTP2: true, DisableKeepAlives: true,
			TLSHandshakeTimeout: requestTimeout, MaxResponseHeaderBytes: 64 << 10,
		}
	}
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// withoutURL replaces an error of net/http, which quotes the URL and may quote the endpoint.
func withoutURL(err error) error {
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, dial.ErrPrivate):
		return dial.ErrPrivate
	case unknownHost:
		return unreachableError("its host name cannot be looked up")
	case untrusted:
		return unreachableError("its certificate is not trusted")
	case errors.Is(err, context.DeadlineExceeded):
		return unreachableError(fmt.Sprintf("it did not answer within %v", requestTimeout))
	default:
		return unreachableError("the connection failed")
	}
}

// retryAfter reads that header, which is a number of seconds or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}
