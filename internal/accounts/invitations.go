package accounts

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"example.com/sluice/storage"
)

const (
	maxInvitations        = 1000
	maxInvitationLifetime = 90 * 24 * time.Hour
)

// Why an invitation cannot be accepted.
var (
	ErrNoInvitation = errors.New("this invitation has expired, or was used or revoked; ask for a new one")
	ErrNameTaken    = errors.New("that user name is taken")
)

// invitationGuesses is what a wrong code is throttled as. No user has that name.
var invitationGuesses = []string{"*invitation"}

// Invitations lets people create their own user, each with a code that works once.
type Invitations struct {
	reg   *Registry
	table storage.Invitations
}

// NewInvitations returns the invitations to reg.
func NewInvitations(reg *Registry) Invitations {
	return Invitations{reg, storage.NewInvitations(reg.store)}
}

// InvitationID returns the name under which an invitation is listed and revoked. It does not reveal the code.
func InvitationID(inv storage.Invitation) string { return fmt.Sprintf("%.10s", inv.Hash) }

func hashCode(code string) string {
	sum := sha256.Sum256([]byte(code))
	return hex.EncodeToString(sum[:])
}

// Create makes an invitation for a name, or for any if that is empty. by is the administrator who asks, or empty for the shell.
func (is Invitations) Create(by, name string, lifetime time.Duration) (inv storage.Invitation, code string, err error) {
	open, dead, err := is.partition()
	name = CanonicalName(name)
	switch {
	case err != nil:
	case lifetime <= 0 || lifetime > maxInvitationLifetime:
		err = errors.New("an invitation can last from 1h to 90d")
	case len(open) >= maxInvitations:
		err = fmt.Errorf("%d invitations are open; revoke some first", len(open))
	case name != "":
		err = is.checkFree(name, open)
	}
	if err != nil {
		return inv, "", err
	}
	code = rand.Text()
	inv = storage.Invitation{Hash: hashCode(code), Name: name, Expires: time.Now().Add(lifetime).UTC().Truncate(time.Second), By: by}
	if by != "" {
		u, err := is.reg.store.User(by)
		if err != nil {
			return inv, "", err
		}
		inv.PasswordID = u.PasswordID
	}
	return inv, code, cmp.Or(is.table.Delete(dead...), is.table.Add(inv))
}

// checkFree returns an error if name is invalid, a user's, or that of one of the open invitations.
func (is Invitations) checkFree(name string, open []storage.Invitation) error {
	if err := CheckName("user", name); err != nil {
		return err
	}
	if _, err := is.reg.store.User(name); err == nil {
		return ErrNameTaken
	}
	if slices.ContainsFunc(open, func(inv storage.Invitation) bool { return inv.Name == name }) {
		return fmt.Errorf("%w by an open invitation", ErrNameTaken)
	}
	return nil
}

// isOpen is false after the expiry, and once the inviter's role or password has changed:
// whoever had an administrator's login must not be able to leave themselves a way in.
func (is Invitations) isOpen(inv storage.Invitation) bool {
	if !time.Now().Before(inv.Expires) {
		return false
	}
	if inv.By == "" {
		return true
	}
	id := Identity{User: inv.By, Proof: Proof{PasswordID: inv.PasswordID}}
	inviter, err := is.reg.CallerFor(id)
	return err == nil && inviter.Admin && is.reg.StillValid(id.User, id.Proof)
}

// partition returns the invitations that can be used, and the hashes of the rest.
func (is Invitations) partition() (open []storage.Invitation, dead []string, err error) {
	all, err := is.table.All()
	for _, inv := range all {
		if is.isOpen(inv) {
			open = append(open, inv)
		} else {
			dead = append(dead, inv.Hash)
		}
	}
	return open, dead, err
}

// List returns the invitations that can be used, in the order in which they expire.
func (is Invitations) List() ([]storage.Invitation, error) {
	open, _, err := is.partition()
	slices.SortStableFunc(open, func(a, b storage.Invitation) int { return a.Expires.Compare(b.Expires) })
	return open, err
}

// Revoke removes the invitation that has that [InvitationID].
func (is Invitations) Revoke(id string) error {
	all, err := is.table.All()
	if i := slices.IndexFunc(all, func(inv storage.Invitation) bool { return InvitationID(inv) == id }); i >= 0 {
		return is.table.Delete(all[i].Hash)
	}
	return cmp.Or(err, errors.New("no invitation has that ID; see 'user invite list'"))
}

// Find returns the invitation that has a code, and does not use it up. A wrong code counts as a failed login.
func (is Invitations) Find(address netip.Addr, code string) (storage.Invitation, error) {
	return is.throttled(address, code, func(storage.Invitation) error { return nil })
}

// Accept uses an invitation up to create an ordinary user, and returns their name.
// That is c.Name only if the invitation has none. After an error, the invitation is as it was.
func (is Invitations) Accept(address netip.Addr, code string, c Credentials) (name string, err error) {
	_, err = is.throttled(address, code, func(inv storage.Invitation) error {
		name = cmp.Or(inv.Name, CanonicalName(c.Name))
		return is.redeem(inv, name, c.Password)
	})
	return name, err
}

func (is Invitations) redeem(inv storage.Invitation, name, password string) error {
	hash, hashErr := HashPassword(password)
	open, _, err := is.partition()
	if !slices.Contains(open, inv) {
		return cmp.Or(err, ErrNoInvitation)
	}
	others := slices.DeleteFunc(open, func(other storage.Invitation) bool { return other == inv })
	if err := cmp.Or(is.checkFree(name, others), hashErr); err != nil {
		return err
	}
	switch err := is.table.Redeem(inv.Hash, storage.User{Name: name, PasswordHash: hash, PasswordID: rand.Text()}); {
	case errors.Is(err, storage.ErrNotFound):
		return ErrNoInvitation
	case errors.Is(err, storage.ErrExists):
		return ErrNameTaken
	case err != nil:
		return err
	}
	is.reg.forgetUnsaved(name)
	return nil
}

// throttled calls use with the open invitation that has a code. A name that is taken counts
// as a failure too, so that an invitation is no way to list the users.
func (is Invitations) throttled(address netip.Addr, code string, use func(storage.Invitation) error) (storage.Invitation, error) {
	finish, ok := is.reg.limiter.attempt(address, invitationGuesses)
	if !ok {
		return storage.Invitation{}, ErrThrottled
	}
	inv, found, err := is.table.Get(hashCode(code))
	switch {
	case err != nil:
	case !found || !is.isOpen(inv):
		err = ErrNoInvitation
	default:
		err = use(inv)
	}
	finish(!errors.Is(err, ErrNoInvitation) && !errors.Is(err, ErrNameTaken))
	return inv, err
}
