package upload

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"os"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"example.com/sluice/internal/accounts"
)

const (
	// avatarHeader, with any value, marks a posted file as an avatar.
	avatarHeader = "Sluice-Avatar"
	// stallTimeout is how long a transfer may make no progress. One that does may take any time.
	stallTimeout = time.Minute
	// filePolicy gives a file an origin of its own, and lets it load only itself.
	filePolicy = "sandbox; default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'"
)

// A Server is the HTTP side of a [Host].
type Server struct {
	Host *Host
	// LogIn returns the user whose login a request has. It may return [accounts.ErrThrottled].
	LogIn func(r *http.Request, login accounts.Credentials) (user string, err error)
	Log   *slog.Logger
}

// Mount adds the routes at and under [Path].
func (s Server) Mount(router *http.ServeMux) {
	router.HandleFunc("OPTIONS "+Path, s.options)
	router.HandleFunc("POST "+Path, s.post)
	router.HandleFunc("GET "+Path+"/{file}", s.get)
}

// allowOrigin lets any web client post. That is safe because only a password that its script supplies counts, and never a cookie.
func allowOrigin(h http.Header, r *http.Request) {
	h.Set("Vary", "Origin")
	if origin := r.Header.Get("Origin"); origin != "" {
		h.Set("Access-Control-Allow-Origin", origin)
		h.Set("Access-Control-Allow-Credentials", "true")
		h.Set("Access-Control-Expose-Headers", "Location, Upload-Limit")
	}
}

func setLimit(h http.Header, size int64) {
	if size > 0 {
		h.Set("Upload-Limit", fmt.Sprintf("maxsize=%d", size))
	}
}

func (s Server) options(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	allowOrigin(h, r)
	setLimit(h, s.Host.Limits().Size)
	h.Set("Allow", "OPTIONS, POST")
	h.Set("Access-Control-Allow-Methods", "POST")
	h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Content-Disposition, "+avatarHeader)
	w.WriteHeader(http.StatusNoContent)
}

func (s Server) post(w http.ResponseWriter, r *http.Request) {
	allowOrigin(w.Header(), r)
	user, ok := s.authenticate(w, r)
	if !ok {
		return
	}
	name := nameIn(r.Header.Get("Content-Disposition"))
	up, err := s.Host.Add(user, File{Name: name, Body: Body(w, r), Size: r.ContentLength, Avatar: r.Header.Get(avatarHeader) != ""})
	if refused, ok := errors.AsType[*RefusedError](err); ok {
		setLimit(w.Header(), refused.Room)
		refuse(w, refused.Reason, refused.Status)
	} else if err != nil {
		s.Log.Error("cannot store an upload", "user", user, "err", err)
		refuse(w, "the bouncer cannot store the file; its log says why", http.StatusInternalServerError)
	} else {
		w.Header().Set("Location", s.Host.Site.JoinPath(PathOf(up)).String())
		w.WriteHeader(http.StatusCreated)
	}
}

// refuse answers a POST without waiting for the rest of its body.
func refuse(w http.ResponseWriter, reason string, status int) {
	w.Header().Set("Connection", "close")
	http.Error(w, reason, status)
}

func (s Server) authenticate(w http.ResponseWriter, r *http.Request) (user string, ok bool) {
	err := errors.New("log in with your IRC user name and password, as Basic authentication")
	if name, password, given := r.BasicAuth(); given {
		if !utf8.ValidString(password) { // gamja encodes it with btoa
			password, _ = charmap.ISO8859_1.NewDecoder().String(password) // every byte is valid
		}
		user, err = s.LogIn(r, accounts.Credentials{Name: name, Password: password})
	}
	switch {
	case err == nil:
		return user, true
	case errors.Is(err, accounts.ErrThrottled):
		w.Header().Set("Retry-After", "60")
		refuse(w, err.Error(), http.StatusTooManyRequests)
	default:
		// Given a challenge, a browser would ask for the password, and from then on add it to any site's requests.
		if r.Header.Get("Origin") == "" {
			w.Header().Set("WWW-Authenticate", `Basic realm="Sluice", charset="UTF-8"`)
		}
		refuse(w, err.Error(), http.StatusUnauthorized)
	}
	return "", false
}

// Body returns the body of r, freed from the server's deadlines for as long as it keeps arriving.
func Body(w http.ResponseWriter, r *http.Request) io.Reader {
	return patientReader{r.Body, http.NewResponseController(w)}
}

type patientReader struct {
	io.Reader
	conn *http.ResponseController
}

func (p patientReader) Read(b []byte) (int, error) {
	// These fail only where there are no deadlines. The answer must still be writable after a stall.
	_ = p.conn.SetReadDeadline(time.Now().Add(stallTimeout))
	_ = p.conn.SetWriteDeadline(time.Now().Add(2 * stallTimeout))
	n, err := p.Reader.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = errors.New("nothing came for a minute")
	}
	return n, err
}

// A patientWriter is the same for a download.
type patientWriter struct{ http.ResponseWriter }

func (p patientWriter) Write(b []byte) (int, error) {
	_ = http.NewResponseController(p.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTimeout))
	return p.ResponseWriter.Write(b)
}

func (s Server) get(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", filePolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Robots-Tag", "noindex")
	h.Set("Access-Control-Allow-Origin", "*")
	up, err := s.Host.find(r.PathValue("file"))
	var f *os.File
	if err == nil {
		f, err = s.Host.files.Open(up.ID)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		http.Error(w, "This file has been removed or has expired, or the link is wrong.", http.StatusNotFound)
		return
	} else if err != nil {
		s.Log.Error("cannot read an upload", "err", err)
		http.Error(w, "This file cannot be read now.", http.StatusInternalServerError)
		return
	}
	defer f.Close()
	disposition, mediaType := "attachment", "application/octet-stream"
	if inlineTypes[up.Type] != "" {
		disposition, mediaType = "inline", up.Type
	}
	h.Set("Content-Type", mediaType)
	h.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": cmp.Or(up.Name, up.ID+extension(up))}))
	// A copy is checked again soon, so that removing a file takes effect.
	h.Set("Cache-Control", "private, max-age=3600")
	h.Set("ETag", `"`+up.ID+`"`)
	http.ServeContent(patientWriter{w}, r, "", up.Created, f)
}
