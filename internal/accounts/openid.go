package accounts

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/sluice/internal/accounts/openid"
	"example.com/sluice/storage"
)

// Why a login through OpenID Connect is refused. The log has the details.
var (
	ErrOpenIDFailed = errors.New("that login did not succeed; try again")
	ErrNoOpenIDUser = errors.New("that account cannot log in here; ask this bouncer's administrator")
)

// openIDFailures is what a failed login through OpenID Connect is throttled as. No user has that name.
var openIDFailures = []string{"*openid"}

// An OpenID is a provider that logs outside users in to the web pages.
type OpenID struct {
	*openid.Provider
	// CreateUsers adds a user for an account that has none.
	CreateUsers bool
	Log         *slog.Logger
}

// OpenIDLogins logs users in through a provider. A user's first login links them
// to their account there, and from then on its name no longer matters.
type OpenIDLogins struct {
	// Current is nil if there is no provider.
	Current atomic.Pointer[OpenID]

	reg *Registry
	// linking keeps a user to one account, and an account to one user.
	linking sync.Mutex
}

// A link is a user's account at a provider. It is the only row of its table, under linkKey.
type link struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
	// Unconfirmed marks one from a backup, which may name anyone's account. Its first login must have the user's name too.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

const linkKey = "link"

func linksIn(store *storage.Store) storage.UserTable[link] {
	return storage.NewUserTable[link](store, "openid")
}

func (l *OpenIDLogins) links() storage.UserTable[link] { return linksIn(l.reg.store) }

// PrepareMove readies a user's logins for another machine: it ends those of their browsers, and leaves their link to be confirmed.
func PrepareMove(in *storage.IncomingUser) error {
	return errors.Join(in.DropTable(sessionsTable), linksIn(in.Store).Update(in.User.Name, func(rows map[string]link) error {
		if moved, found := rows[linkKey]; found {
			moved.Unconfirmed = true
			rows[linkKey] = moved
		}
		return nil
	}))
}

// Unlink forgets a user's account at the provider, and ends the logins of their browsers. Their next login links them by name again.
func (l *OpenIDLogins) Unlink(user string) error {
	_, linked, err := l.links().Get(user, linkKey)
	if err == nil && !linked {
		err = fmt.Errorf("%s has not logged in through OpenID Connect", user)
	}
	if err != nil {
		return err
	}
	if err := l.links().Delete(user, linkKey); err != nil {
		return err
	}
	return NewSessions(l.reg).table.Update(user, func(sessions map[string]session) error { clear(sessions); return nil })
}

// Begin returns where a browser logs in.
func (o *OpenID) Begin(ctx context.Context, a openid.Attempt) (string, error) {
	address, err := o.LoginURL(ctx, a)
	if err != nil {
		return "", o.unavailable(err)
	}
	return address, nil
}

func (o *OpenID) unavailable(err error) error {
	o.Log.Error("cannot check a login through OpenID Connect", "err", err)
	return ErrProviderDown
}

// Finish checks the query with which a browser has come back from o, and returns the token of a new session.
func (l *OpenIDLogins) Finish(ctx context.Context, o *OpenID, address netip.Addr, a openid.Attempt, query url.Values) (token string, err error) {
	finish, ok := l.reg.limiter.attempt(address, openIDFailures)
	if !ok {
		return "", ErrThrottled
	}
	finish(true) // a slow provider must not hold up other logins
	refuse := func(cause, shown error) (string, error) {
		l.reg.limiter.fail(address, openIDFailures)
		l.reg.failedLogins.Add(1)
		o.Log.Warn("refused a login through OpenID Connect", "address", address, "err", cause)
		return "", shown
	}
	account, err := o.Verify(ctx, a, query)
	if errors.Is(err, openid.ErrUnavailable) {
		return "", o.unavailable(err)
	} else if err != nil {
		return refuse(err, ErrOpenIDFailed)
	}
	u, err := l.userOf(o, account)
	if err != nil {
		return refuse(err, ErrNoOpenIDUser)
	}
	if err := l.reg.accept(u.Name); err != nil {
		return refuse(fmt.Errorf("%s: %w", u.Name, err), err)
	}
	return NewSessions(l.reg).open(Identity{User: u.Name, Proof: Proof{PasswordID: u.PasswordID}})
}

// userOf returns the outside user who is linked to an account, or else links the one who has its name.
func (l *OpenIDLogins) userOf(o *OpenID, account openid.Account) (storage.User, error) {
	l.linking.Lock()
	defer l.linking.Unlock()
	theirs, name := link{Issuer: account.Issuer, Subject: account.Subject}, CanonicalName(account.Name)
	u, linked, err := l.linkedUser(theirs, name)
	switch {
	case err != nil:
		return u, err
	case linked:
		return u, checkOutside(u)
	case !ValidName(name) || len(name) != len(account.Name): // the Kelvin sign's lower case is k
		return u, fmt.Errorf("the name claim %.50q cannot be a user's name", account.Name)
	}
	u, err = l.reg.store.User(name)
	if errors.Is(err, storage.ErrNotFound) && o.CreateUsers {
		if err := l.reg.AddOutsideUser(name, false); err != nil {
			return u, err
		}
		o.Log.Info("created a user whom the OpenID provider accepts", "user", name)
		u, err = l.reg.store.User(name)
	}
	if err == nil {
		err = checkOutside(u)
	}
	if err != nil {
		return u, err
	}
	return u, l.links().Update(name, func(rows map[string]link) error {
		if has, found := rows[linkKey]; found && (has.Issuer != theirs.Issuer || has.Subject != theirs.Subject) {
			return fmt.Errorf("the user %s is linked to another account; see 'user unlink'", name)
		}
		rows[linkKey] = theirs
		return nil
	})
}

// linkedUser finds the user who has a link. It reads all users only if that is not the likely one.
func (l *OpenIDLogins) linkedUser(wanted link, likely string) (u storage.User, found bool, err error) {
	isLinked := func(u storage.User) bool {
		has, _, err := l.links().Get(u.Name, linkKey)
		return err == nil && has == wanted
	}
	if u, err := l.reg.store.User(likely); err == nil && isLinked(u) {
		return u, true, nil
	}
	users, err := l.reg.store.Users()
	i := slices.IndexFunc(users, isLinked)
	if i < 0 {
		return u, false, err
	}
	u, err = l.reg.store.User(users[i].Name) // in the list, a damaged record looks like an outside user's
	return u, true, err
}

func checkOutside(u storage.User) error {
	if u.PasswordHash != "" {
		return fmt.Errorf("the user %s has a password in Sluice", u.Name)
	}
	return nil
}
