package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"time"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/network"
	"example.com/sluice/storage"
)

func init() {
	Register(Invite{})
	Register(ListInvitations{})
	Register(RevokeInvitation{})
}

// InvitationPath is the page that accepts an invitation, given its code in the query.
const InvitationPath = "/invite"

// An Invitation is one that can still be used. Name is empty if the guest chooses it, and By if it was made in the shell.
type Invitation struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	By      string    `json:"by"`
	Expires time.Time `json:"expires"`
}

func describeInvitation(inv storage.Invitation) Invitation {
	return Invitation{accounts.InvitationID(inv), inv.Name, inv.By, inv.Expires}
}

// Invite makes a link with which someone creates their own user. Name may be empty, and Expires is 7d by default.
type Invite struct {
	Name, Expires string
}

// A NewInvitation is the result of [Invite], and the only place where its link appears.
type NewInvitation struct {
	Invitation
	// Site is the address of the pages, or empty if none are being served. Path follows it in the link.
	Site, Path string
}

// Run implements [Command].
func (c Invite) Run(_ context.Context, env Env) (made NewInvitation, err error) {
	if err := env.managesUsers(); err != nil {
		return made, err
	}
	lifetime, err := network.ParseAge(cmp.Or(c.Expires, "7d"))
	if err != nil {
		return made, fmt.Errorf("%q is not a time: write hours, days or weeks, such as 12h, 7d or 2w", c.Expires)
	}
	inv, code, err := accounts.NewInvitations(env.Bouncer.Accounts).Create(env.Caller.User, c.Name, lifetime)
	if err != nil {
		return made, err
	}
	made = NewInvitation{Invitation: describeInvitation(inv), Path: InvitationPath + "?" + url.Values{"code": {code}}.Encode()}
	if site := env.Bouncer.Public.Site; site != nil {
		made.Site = site.String()
	}
	return made, nil
}

// ListInvitations returns the invitations that can still be used.
type ListInvitations struct{}

// Invitations is the result of [ListInvitations].
type Invitations struct {
	Invitations []Invitation `json:"invitations"`
}

// Run implements [Command].
func (ListInvitations) Run(_ context.Context, env Env) (list Invitations, err error) {
	if !env.Caller.Admin {
		return list, ErrNotAdmin
	}
	open, err := accounts.NewInvitations(env.Bouncer.Accounts).List()
	for _, inv := range open {
		list.Invitations = append(list.Invitations, describeInvitation(inv))
	}
	return list, err
}

// RevokeInvitation makes an invitation's link useless. Its result is the change that was made.
type RevokeInvitation struct {
	ID string
}

// Run implements [Command].
func (c RevokeInvitation) Run(_ context.Context, env Env) (RevokeInvitation, error) {
	if err := env.managesUsers(); err != nil {
		return c, err
	}
	return c, accounts.NewInvitations(env.Bouncer.Accounts).Revoke(c.ID)
}
