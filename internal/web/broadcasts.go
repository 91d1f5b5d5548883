package web

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

func sendBroadcast(r *request) error {
	sent, err := run(r, admin.SendBroadcast{Text: r.form.Get("text")})
	if err != nil {
		return r.reject("text", err, showUsers)
	}
	return r.done("/users", "Sent the broadcast to %s.", textio.Count(sent.Users, "user"))
}

func dismissBroadcasts(r *request) error {
	through, err := strconv.ParseInt(r.form.Get("through"), 10, 64)
	if err != nil {
		return statusError{http.StatusBadRequest, errors.New("the form names no broadcast")}
	}
	if _, err := run(r, admin.DismissBroadcasts{Through: time.Unix(0, through)}); err != nil {
		return err
	}
	return r.redirect("/")
}
