package web

import (
	"errors"
	"net/http"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

func showInvitations(r *request) error {
	list, err := run(r, admin.ListInvitations{})
	if err != nil {
		return err
	}
	r.form.suggest("expires", "7d")
	return r.render("invitations", "Invitations", struct {
		paged[admin.Invitation]
		Lifetimes []option
	}{pageOf(r.form, "/users/invitations", list.Invitations), []option{{"1d", "1 day"}, {"7d", "7 days"}, {"30d", "30 days"}}})
}

func invite(r *request) error {
	made, err := run(r, admin.Invite{Name: r.form.Get("name"), Expires: r.form.Get("expires")})
	if err != nil {
		return r.reject("name", err, showInvitations)
	}
	r.site.flashes.put(r.session, flash{invitation: &made})
	return r.redirect("/users/invitations/added")
}

func showAddedInvitation(r *request) error {
	made := r.site.flashes.take(r.session).invitation
	if made == nil {
		return r.redirect("/users/invitations")
	}
	return r.render("invited", "Invitation link", made)
}

func revokeInvitation(r *request) error {
	if _, err := run(r, admin.RevokeInvitation{ID: r.form.Get("id")}); err != nil {
		return err
	}
	return r.done("/users/invitations", "Revoked the invitation.")
}

// invitation returns the one whose code the request carries.
func (r *request) invitation() (storage.Invitation, error) {
	// The code is in the address, so the requests for the page's style and icon must not repeat that.
	r.w.Header().Set("Referrer-Policy", "strict-origin")
	inv, err := accounts.NewInvitations(r.site.bouncer.Accounts).Find(bouncer.AddressOf(r.Request), r.form.Get("code"))
	if errors.Is(err, accounts.ErrNoInvitation) {
		err = statusError{http.StatusNotFound, err}
	}
	return inv, err
}

// showInvitation changes nothing, since chat programs fetch a link to preview it.
func showInvitation(r *request) error {
	inv, err := r.invitation()
	if err != nil {
		return err
	}
	return r.render("invite", "Create your account", inv.Name)
}

func acceptInvitation(r *request) error {
	inv, err := r.invitation()
	if err != nil {
		return err
	}
	c := accounts.Credentials{Name: r.form.Get("name"), Password: r.PostForm.Get("password")}
	if c.Password != r.PostForm.Get("again") {
		return r.reject("again", errors.New("this differs from the password"), showInvitation)
	}
	name, err := accounts.NewInvitations(r.site.bouncer.Accounts).Accept(bouncer.AddressOf(r.Request), r.form.Get("code"), c)
	switch badName := errors.Is(err, accounts.ErrNameTaken) || !accounts.ValidName(name); {
	case err == nil:
	case badName && inv.Name != "":
		return err
	case badName:
		return r.reject("name", err, showInvitation)
	default:
		return r.reject("password", err, showInvitation)
	}
	r.site.log.Info("created a user by invitation", "user", name, "invitation", accounts.InvitationID(inv), "by", inv.By)
	if r.startSession(name, c.Password) != nil {
		return r.redirect("/login")
	}
	return r.done("/", "Welcome, %s. Add a network, and then a device for each IRC client.", name)
}
