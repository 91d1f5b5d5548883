package importer

import (
	"errors"
	"fmt"
	"slices"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/storage"
)

var errNameTaken = errors.New("its name differs from another's only in case or punctuation; rename it and import again")

// names is a set of names, each of which goes to the first that claims it.
type names map[string]bool

func (taken names) claim(name string) error {
	if taken[name] {
		return errNameTaken
	}
	taken[name] = true
	return nil
}

// A userName is what one of another bouncer's users is called in Sluice.
type userName struct {
	name string
	// changed is set if it differs from the original in more than case.
	changed bool
	// err says why the user can have no name.
	err error
}

// nameUsers returns the name of each of users. Those whose names are valid claim them first,
// so that a name which has to be changed never takes the login of its rightful owner.
func nameUsers[U any](users []U, nameOf func(U) string) []userName {
	all, taken := make([]userName, len(users)), names{}
	for i, u := range users {
		n := &all[i]
		n.name = accounts.CanonicalName(nameOf(u))
		if n.changed = !accounts.ValidName(n.name); !n.changed {
			n.err = taken.claim(n.name)
		}
	}
	for i := range all {
		switch n, slug := &all[i], accounts.Slug(all[i].name); {
		case !n.changed:
		case slug == "":
			n.err = accounts.CheckName("user", n.name)
		default:
			n.name, n.err = slug, taken.claim(slug)
		}
	}
	return all
}

// checkName refuses a changed name that a user has here already, who would get someone else's logins and history.
// A user that an import added passes, so that the import can be repeated.
func (im *configImport) checkName(n userName) error {
	if n.err != nil || !n.changed {
		return n.err
	}
	users, err := im.bouncer.Accounts.Users()
	if slices.ContainsFunc(users, func(u storage.User) bool { return u.Name == n.name && u.Import == "" }) {
		return fmt.Errorf("its name would become %s, who is here already and may be someone else; rename one of them and import again", n.name)
	}
	return err
}

// noteUser lists a user, and tells if one who is new has to log in under another name.
func (im *configImport) noteUser(original string, n userName, existed bool) {
	im.Items = append(im.Items, ConfigItem{User: n.name, Existed: existed})
	if !existed && n.name != accounts.CanonicalName(original) {
		im.warn("The name %s; that user now logs in as %s.", original, n.name)
	}
}
