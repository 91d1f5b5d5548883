package web

import (
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
)

// A request is one HTTP request, with who made it and the form that it carries.
type request struct {
	*http.Request
	w    http.ResponseWriter
	site *Site
	// session is the browser's token. It and caller are zero if nobody is logged in.
	session string
	caller  accounts.Caller
	form    form
	// file is the form's, still unread, or nil.
	file *multipart.Part
	// status is that of the page to be rendered, or zero for 200.
	status int
}

// run runs a command as the user who is logged in.
func run[R any](r *request, c admin.Command[R]) (R, error) {
	return admin.Run(r.Context(), r.runner(), c)
}

func (r *request) runner() *admin.Runner {
	return admin.InProcess(admin.Env{Bouncer: r.site.bouncer, Caller: r.caller})
}

// scope returns the network that the form names, which is the caller's own.
func (r *request) scope() admin.Scope { return admin.Scope{Network: r.form.Get("network")} }

// done ends a change: it sends the browser to a page, which then says what was done.
func (r *request) done(path, format string, args ...any) error {
	r.site.flashes.put(r.session, flash{text: fmt.Sprintf(format, args...)})
	return r.redirect(path)
}

func (r *request) redirect(path string) error {
	http.Redirect(r.w, r.Request, path, http.StatusSeeOther)
	return nil
}

// reject shows a form again as it was typed, with err beside a field, or above the form if field is empty.
func (r *request) reject(field string, err error, show handler) error {
	r.form.badField, r.form.problem, r.status = field, sentence(err), statusOf(err)
	return show(r)
}

// A confirmation is the question that is asked before something is removed.
type confirmation struct {
	// Detail says what will be lost. Back is where Cancel leads.
	Detail, Button, Back string
}

// confirm asks a question, whose button posts to the same address.
func (r *request) confirm(question string, c confirmation) error {
	return r.render("confirm", question, c)
}

// link returns a path with a query of names and values, in turn. It leaves out the empty values.
func link(path string, pairs ...string) string {
	query := url.Values{}
	for ; len(pairs) > 1; pairs = pairs[2:] {
		if pairs[1] != "" {
			query.Set(pairs[0], pairs[1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}
