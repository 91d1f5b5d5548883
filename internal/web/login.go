package web

import (
	"errors"
	"net/http"
	"strings"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
)

// askToLogIn sends the browser to the login page, and from there back to the page that it wanted.
func (r *request) askToLogIn() {
	next := ""
	if r.Method == http.MethodGet && r.URL.Path != "/" {
		next = r.URL.RequestURI()
	}
	http.Redirect(r.w, r.Request, link("/login", "next", next), http.StatusSeeOther)
}

// localPath returns next if it cannot lead to another site, and otherwise the first page.
// Browsers drop tabs and line breaks from an address, and take a backslash for a slash.
func localPath(next string) string {
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsAny(next, "\\\t\r\n") {
		return "/"
	}
	return next
}

func showLogin(r *request) error {
	if r.caller.User != "" && r.Method != http.MethodPost {
		return r.redirect(localPath(r.form.Get("next")))
	}
	return renderLogin(r)
}

func renderLogin(r *request) error {
	provider := ""
	if o := r.site.bouncer.Accounts.OpenID.Current.Load(); o != nil {
		provider = o.Host()
	}
	return r.render("login", "Log in", provider)
}

func logIn(r *request) error {
	err := r.startSession(r.form.Get("user"), r.PostForm.Get("password"))
	if err != nil {
		return r.reject("password", err, showLogin)
	}
	return r.redirect(localPath(r.form.Get("next")))
}

func (r *request) startSession(user, password string) error {
	token, err := r.site.sessions.Start(bouncer.AddressOf(r.Request), accounts.Credentials{Name: user, Password: password})
	if err != nil {
		r.site.log.With(r.site.bouncer.Accounts.LogAttrs(user)...).Warn("login failed", "peer", bouncer.AddressOf(r.Request), "for", "pages", "err", err)
		return err
	}
	return r.adoptSession(token)
}

// adoptSession logs the browser in, in place of any login that it has.
func (r *request) adoptSession(token string) (err error) {
	if r.session != "" {
		err = r.site.sessions.End(r.session)
	}
	if err == nil {
		r.session = token
		r.site.cookie.set(r.w, token)
	}
	return err
}

func logOut(r *request) error {
	if err := r.site.sessions.End(r.session); err != nil {
		return err
	}
	r.site.cookie.set(r.w, "")
	return r.redirect("/login")
}

func showPassword(r *request) error {
	return r.render("password", "Password", struct{ Outside bool }{r.site.bouncer.Accounts.IsOutside(r.caller.User)})
}

func changePassword(r *request) error {
	if r.site.bouncer.Accounts.IsOutside(r.caller.User) {
		return r.reject("", errors.New("nothing was changed"), showPassword)
	}
	id, err := r.site.bouncer.Accounts.Authenticate(bouncer.AddressOf(r.Request), accounts.Credentials{Name: r.caller.User, Password: r.PostForm.Get("present")})
	if errors.Is(err, accounts.ErrBadLogin) || id.Proof.ByDevice() {
		err = errors.New("that is not your present password")
	}
	if err != nil {
		return r.reject("present", err, showPassword)
	}
	password := r.PostForm.Get("password")
	if password != r.PostForm.Get("again") {
		return r.reject("again", errors.New("this differs from the new password"), showPassword)
	}
	if _, err := run(r, admin.SetPassword{Password: password}); err != nil {
		return r.reject("password", err, showPassword)
	}
	if r.startSession(r.caller.User, password) != nil {
		return r.redirect("/login")
	}
	return r.done("/devices", "Changed your password. Other browsers are logged out, and each device needs a new password.")
}
