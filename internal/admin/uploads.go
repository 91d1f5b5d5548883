package admin

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/sluice/internal/upload"
	"example.com/sluice/storage"
)

func init() {
	Register(AddUpload{})
	Register(ListUploads{})
	Register(RemoveUpload{})
	Register(UploadUsage{})
}

// ErrNoSite reports that a file would have no link to give to others.
var ErrNoSite = errors.New("there is no public URL for uploads: 'sluice serve' must be running with an https:// or http:// listener")

// AddUpload stores the file that [RunWithInput] is given.
type AddUpload struct {
	User, Name string
	// Size is the file's, or 0 if it is not known.
	Size int64
	// Avatar says that the file must be a picture, and does not expire.
	Avatar bool
	// NeedURL refuses the file with [ErrNoSite] if it would have no URL.
	NeedURL bool
}

// An Upload is a file that a user has shared.
type Upload struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
	Size int64  `json:"size"`
	// URL is empty if the bouncer has no public URL. Path is where the file is under that URL.
	URL     string    `json:"url"`
	Path    string    `json:"path"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
}

func describeUpload(host *upload.Host, up storage.Upload) Upload {
	u := Upload{ID: up.ID, Name: up.Name, Type: up.Type, Size: up.Size, Path: upload.PathOf(up), Created: up.Created, Expires: host.Expires(up)}
	if host.Site != nil {
		u.URL = host.Site.JoinPath(u.Path).String()
	}
	return u
}

// Run implements [Command].
func (c AddUpload) Run(_ context.Context, env Env) (Upload, error) {
	host := env.Bouncer.Uploads
	user, err := env.User(c.User)
	switch {
	case err != nil:
		return Upload{}, err
	case env.input == nil:
		return Upload{}, errors.New("no file was given")
	case host.Site == nil && (c.NeedURL || c.Avatar):
		return Upload{}, ErrNoSite
	}
	up, err := host.Add(user, upload.File{Name: c.Name, Body: env.input, Size: c.Size, Avatar: c.Avatar})
	return describeUpload(host, up), err
}

// ListUploads returns a user's uploads, newest first.
type ListUploads struct {
	User string
}

// Uploads is the result of [ListUploads]. Its sizes are in bytes, and a limit of 0 is none.
type Uploads struct {
	Uploads []Upload `json:"uploads"`
	Used    int64    `json:"used"`
	Quota   int64    `json:"quota"`
	MaxSize int64    `json:"max_size"`
}

// Run implements [Command].
func (c ListUploads) Run(_ context.Context, env Env) (Uploads, error) {
	host := env.Bouncer.Uploads
	user, err := env.orFirstAdmin().User(c.User)
	if err != nil {
		return Uploads{}, err
	}
	owner, err := env.Bouncer.Accounts.User(user)
	if err != nil {
		return Uploads{}, err
	}
	stored, err := host.List(user)
	list := Uploads{Quota: host.QuotaOf(owner), MaxSize: host.Limits().Size}
	for _, up := range stored {
		list.Uploads, list.Used = append(list.Uploads, describeUpload(host, up)), list.Used+up.Size
	}
	return list, err
}

// RemoveUpload deletes one upload, and returns it. ID may also be its link.
type RemoveUpload struct {
	User, ID string
}

// Run implements [Command].
func (c RemoveUpload) Run(_ context.Context, env Env) (Upload, error) {
	user, err := env.User(c.User)
	if err != nil {
		return Upload{}, err
	}
	up, err := env.Bouncer.Uploads.Remove(user, strings.TrimSpace(c.ID))
	return describeUpload(env.Bouncer.Uploads, up), err
}

// UploadUsage returns what each user's uploads take up. It needs an administrator.
type UploadUsage struct{}

// UploadTotals is the result of [UploadUsage], sorted by user.
type UploadTotals struct {
	Users []UploadTotal `json:"users"`
}

// An UploadTotal counts one user's uploads. Used and Quota are as in [Uploads].
type UploadTotal struct {
	User  string `json:"user"`
	Files int    `json:"files"`
	Used  int64  `json:"used"`
	Quota int64  `json:"quota"`
}

// Run implements [Command].
func (UploadUsage) Run(_ context.Context, env Env) (totals UploadTotals, err error) {
	if !env.Caller.Admin {
		return totals, ErrNotAdmin
	}
	users, err := env.Bouncer.Accounts.Users()
	for _, u := range users {
		total := UploadTotal{User: u.Name, Quota: env.Bouncer.Uploads.QuotaOf(u)}
		if total.Files, total.Used, err = env.Bouncer.Uploads.Usage(u.Name); err != nil {
			break
		}
		totals.Users = append(totals.Users, total)
	}
	return totals, err
}
