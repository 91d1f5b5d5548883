package web

import (
	"cmp"
	"errors"

	"example.com/sluice/internal/admin"
	"example.com/sluice/metadata"
)

// A profilePage is the user's profile on one of their networks.
type profilePage struct {
	Networks []option
	Network  string
	// Unavailable says why the network has no profile, if it has none.
	Unavailable string
	AvatarURL   string
	// Avatar is set only if the avatar is one of the user's uploads, since no other is ever loaded.
	Avatar *admin.Upload
}

func showProfile(r *request) (err error) {
	var p profilePage
	if p.Networks, err = networkOptions(r); err != nil {
		return err
	} else if len(p.Networks) == 0 {
		return r.render("profile", "Profile", p)
	}
	p.Network = cmp.Or(r.form.Get("network"), p.Networks[0].Value)
	profile, err := run(r, admin.EditProfile{Scope: admin.Scope{Network: p.Network}})
	if err != nil {
		p.Unavailable = sentence(err)
	}
	for _, entry := range profile.Metadata {
		switch entry.Key {
		case metadata.DisplayName:
			r.form.suggest("display-name", entry.Value)
		case metadata.Avatar:
			p.AvatarURL = entry.Value
		}
	}
	if p.Avatar, err = findUpload(r, func(u admin.Upload) bool { return u.URL == p.AvatarURL }); err != nil {
		return err
	}
	return r.render("profile", "Profile", p)
}

func (r *request) editProfile(key, value string) error {
	_, err := run(r, admin.EditProfile{Scope: r.scope(), Edits: map[string]string{key: value}})
	return err
}

func (r *request) profilePath() string { return link("/profile", "network", r.form.Get("network")) }

func setDisplayName(r *request) error {
	if err := r.editProfile(metadata.DisplayName, r.form.Get("display-name")); err != nil {
		return r.reject("display-name", err, showProfile)
	}
	return r.done(r.profilePath(), "Saved your display name.")
}

func setAvatar(r *request) error {
	added, err := r.upload(admin.AddUpload{Avatar: true})
	if err != nil {
		return r.reject("file", err, showProfile)
	}
	if err := r.editProfile(metadata.Avatar, added.URL); err != nil {
		_, removeErr := run(r, admin.RemoveUpload{ID: added.ID})
		return r.reject("file", errors.Join(err, removeErr), showProfile)
	}
	return r.done(r.profilePath(), "Saved your avatar.")
}

func confirmRemoveAvatar(r *request) error {
	return r.confirm("Remove your avatar?", confirmation{
		Detail: "Others on this network will no longer see it. If it is an upload, the file stays among your uploads.", Button: "Remove the avatar", Back: r.profilePath(),
	})
}

func removeAvatar(r *request) error {
	if err := r.editProfile(metadata.Avatar, ""); err != nil {
		return err
	}
	return r.done(r.profilePath(), "Removed your avatar.")
}
