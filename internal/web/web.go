// Package web serves the pages with which users manage their part of a bouncer.
//
// A page holds no rules of its own: it runs the commands of package admin as the
// user who is logged in, and shows their results through html/template. Pages have
// no scripts, and load nothing from another host.
package web

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
)

// An access says who may use a route.
type access uint8

const (
	users access = iota
	admins
	anyone
)

// A handler answers a request. An error that it returns is shown as a page.
type handler func(*request) error

// A route is a pattern of [http.ServeMux] with its handler. Every method but GET needs the form token, unless the access is anyone.
type route struct {
	pattern string
	access  access
	handle  handler
}

var routes = []route{
	{"GET /static/{file}", anyone, serveStatic},
	{"GET /login", anyone, showLogin},
	{"POST /login", anyone, logIn},
	{"GET /login/openid", anyone, beginOpenID},
	{"GET /login/openid/callback", anyone, finishOpenID},
	{"GET " + admin.InvitationPath, anyone, showInvitation},
	{"POST " + admin.InvitationPath, anyone, acceptInvitation},
	{"POST /logout", users, logOut},
	{"GET /password", users, showPassword},
	{"POST /password", users, changePassword},

	{"GET /{$}", users, showNetworks},
	{"GET /networks/new", users, showNewNetwork},
	{"POST /networks/new", users, addNetwork},
	{"GET /network/{network}", users, showNetwork},
	{"POST /network/{network}", users, setNetwork},
	{"POST /network/{network}/rename", users, renameNetwork},
	{"POST /network/{network}/connect", users, connectNetwork},
	{"POST /network/{network}/disconnect", users, disconnectNetwork},
	{"GET /network/{network}/remove", users, confirmRemoveNetwork},
	{"POST /network/{network}/remove", users, removeNetwork},

	{"GET /channels", users, showChannels},
	{"POST /channels", users, joinChannel},
	{"POST /channels/detach", users, detachChannel},
	{"GET /channels/settings", users, showChannelSettings},
	{"POST /channels/settings", users, setChannel},
	{"GET /channels/leave", users, confirmLeaveChannel},
	{"POST /channels/leave", users, leaveChannel},

	{"GET /notices", users, showNotices},
	{"POST /notices/dismiss", users, dismissNotice},
	{"POST /notices/broadcasts", users, dismissBroadcasts},
	{"GET /notices/clear", users, confirmClearNotices},
	{"POST /notices/clear", users, clearNotices},

	{"GET /history", users, showBuffers},
	{"GET /history/read", users, showBuffer},
	{"GET /history/search", users, showSearch},

	{"GET /devices", users, showDevices},
	{"POST /devices", users, addDevice},
	{"GET /devices/added", users, showAddedDevice},
	{"GET /devices/remove", users, confirmRemoveDevice},
	{"POST /devices/remove", users, removeDevice},

	{"GET /rules", users, showRules},
	{"POST /rules", users, addRule},
	{"GET /rules/remove", users, confirmRemoveRule},
	{"POST /rules/remove", users, removeRule},
	{"GET /rules/levels", users, showLevels},
	{"POST /rules/levels", users, setLevel},

	{"GET /push", users, showPush},
	{"POST /push", users, addWebhook},
	{"POST /push/webhook/test", users, testWebhook},
	{"GET /push/webhook/remove", users, confirmRemoveWebhook},
	{"POST /push/webhook/remove", users, removeWebhook},
	{"GET /push/subscription/remove", users, confirmRemoveSubscription},
	{"POST /push/subscription/remove", users, removeSubscription},

	{"GET /uploads", users, showUploads},
	{"POST /uploads", users, addUpload},
	{"GET /uploads/remove", users, confirmRemoveUpload},
	{"POST /uploads/remove", users, removeUpload},

	{"GET /profile", users, showProfile},
	{"POST /profile", users, setDisplayName},
	{"POST /profile/avatar", users, setAvatar},
	{"GET /profile/avatar/remove", users, confirmRemoveAvatar},
	{"POST /profile/avatar/remove", users, removeAvatar},

	{"GET /users", admins, showUsers},
	{"POST /users/broadcast", admins, sendBroadcast},
	{"GET /users/new", admins, showNewUser},
	{"POST /users/new", admins, addUser},
	{"GET /users/invitations", admins, showInvitations},
	{"POST /users/invitations", admins, invite},
	{"GET /users/invitations/added", admins, showAddedInvitation},
	{"POST /users/invitations/revoke", admins, revokeInvitation},
	{"GET /user/{user}", admins, showUser},
	{"POST /user/{user}/role", admins, setRole},
	{"POST /user/{user}/password", admins, resetPassword},
	{"POST /user/{user}/limits", admins, setLimits},
	{"POST /user/{user}/rename", admins, renameUser},
	{"GET /user/{user}/disable", admins, confirmDisableUser},
	{"POST /user/{user}/disable", admins, disableUser},
	{"POST /user/{user}/enable", admins, enableUser},
	{"GET /user/{user}/remove", admins, confirmRemoveUser},
	{"POST /user/{user}/remove", admins, removeUser},
}

// securityHeaders are on every response.
var securityHeaders = map[string]string{
	"Content-Security-Policy":      "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
	// With no-referrer, a browser would send our own forms with "Origin: null".
	"Referrer-Policy": "same-origin",
}

// A Site is the pages of one bouncer. It is safe for concurrent use.
type Site struct {
	bouncer  *bouncer.Bouncer
	log      *slog.Logger
	router   *http.ServeMux
	origins  *http.CrossOriginProtection
	sessions accounts.Sessions
	cookie   sessionCookie
	flashes  flashes
}

// New returns the pages of b, whose Public.Site must be set.
func New(b *bouncer.Bouncer, log *slog.Logger) (*Site, error) {
	s := &Site{
		bouncer: b, log: log, router: http.NewServeMux(), origins: http.NewCrossOriginProtection(),
		sessions: accounts.NewSessions(b.Accounts), cookie: cookieFor(b.Public.Site), flashes: newFlashes(),
	}
	for _, rt := range routes {
		s.router.Handle(rt.pattern, s.serve(rt))
	}
	s.router.Handle("/", s.serve(route{access: anyone, handle: func(*request) error { return errNoPage }}))
	// A reverse proxy may not pass the Host header on.
	return s, s.origins.AddTrustedOrigin(b.Public.Site.String())
}

// ServeHTTP implements [http.Handler].
func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range securityHeaders {
		w.Header().Set(name, value)
	}
	s.router.ServeHTTP(w, r)
}

// serve puts a route's handler behind the checks that every page needs.
func (s *Site) serve(rt route) http.HandlerFunc {
	return func(w http.ResponseWriter, received *http.Request) {
		r := &request{Request: received, w: w, site: s}
		err := r.identify()
		switch {
		case err != nil:
		case s.origins.Check(received) != nil:
			err = errForged
		case rt.access != anyone && r.caller.User == "":
			r.askToLogIn()
			return
		case rt.access == admins && !r.caller.Admin:
			err = admin.ErrNotAdmin
		default:
			if err = r.readForm(rt.access != anyone); err == nil {
				err = rt.handle(r)
			}
		}
		if err != nil {
			r.showError(err)
		}
	}
}

// A statusError is an error with its own HTTP status.
type statusError struct {
	status int
	error
}

func (e statusError) Unwrap() error { return e.error }

var (
	errNoPage = statusError{http.StatusNotFound, errors.New("there is no such page")}
	errForged = statusError{http.StatusForbidden, errors.New("that form came from another site or an earlier login, so nothing was changed. Go back, reload the page and try again")}
)

// statusOf returns the status for an error. Commands do not tell a bad request from a failure, and the first is far more common.
func statusOf(err error) int {
	known, _ := errors.AsType[statusError](err)
	switch {
	case errors.Is(err, admin.ErrNotAdmin):
		return http.StatusForbidden
	case errors.Is(err, accounts.ErrThrottled):
		return http.StatusTooManyRequests
	default:
		return cmp.Or(known.status, http.StatusUnprocessableEntity)
	}
}

func (r *request) showError(err error) {
	r.status = statusOf(err)
	title := "That did not work"
	if r.status != http.StatusUnprocessableEntity {
		title = http.StatusText(r.status)
		title = title[:1] + strings.ToLower(title[1:])
	}
	if err := r.render("error", title, sentence(err)); err != nil {
		http.Error(r.w, "The page cannot be shown.", http.StatusInternalServerError)
	}
}
