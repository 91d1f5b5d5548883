package web

import (
	"crypto/hmac"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"example.com/sluice/internal/upload"
)

// maxForm bounds the body of a form, apart from any file.
const maxForm = 1 << 20

// readForm reads the fields in the query and the body, and checks the form token of a change if guarded is set.
func (r *request) readForm(guarded bool) (err error) {
	guarded = guarded && r.Method == http.MethodPost
	if guarded && strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/form-data") {
		err = r.readFileForm()
	} else {
		r.Body = http.MaxBytesReader(r.w, r.Body, maxForm)
		err = r.ParseForm()
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return statusError{http.StatusRequestEntityTooLarge, fmt.Errorf("a form may have %d KiB", maxForm>>10)}
	} else if err != nil {
		return statusError{http.StatusBadRequest, errors.New("the address or the form is malformed")}
	}
	r.form = newForm(r.Request)
	if guarded && !hmac.Equal([]byte(r.PostForm.Get("token")), []byte(formToken(r.session))) {
		return errForged
	}
	return nil
}

// readFileForm reads a form that has the token and then a file; its other fields go in the query. The file
// is left unread, so that it can be streamed to disk, and only once the token has been checked.
func (r *request) readFileForm() (err error) {
	r.Body = io.NopCloser(upload.Body(r.w, r.Request))
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	first, err := parts.NextPart()
	if err != nil {
		return err
	}
	token, err := io.ReadAll(io.LimitReader(first, 1<<10))
	if err != nil {
		return err
	}
	r.Form, r.PostForm = r.URL.Query(), url.Values{first.FormName(): {string(token)}}
	if file, err := parts.NextPart(); err == nil && file.FileName() != "" {
		r.file = file
	}
	return nil
}
