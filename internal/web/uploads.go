package web

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"example.com/sluice/internal/admin"
)

func showUploads(r *request) error {
	list, err := run(r, admin.ListUploads{})
	if err != nil {
		return err
	}
	return r.render("uploads", "Uploads", struct {
		paged[admin.Upload]
		Totals admin.Uploads
	}{pageOf(r.form, "/uploads", list.Uploads), list})
}

// maxDiscarded bounds what is read of a refused file. A browser may show the answer only once it has sent everything.
const maxDiscarded = 256 << 20

// upload stores the form's file as it arrives.
func (r *request) upload(add admin.AddUpload) (admin.Upload, error) {
	if r.file == nil {
		return admin.Upload{}, errors.New("choose a file")
	}
	add.Name = r.file.FileName()
	added, err := admin.RunWithInput(r.Context(), r.runner(), add, r.file)
	if err != nil {
		_, _ = io.CopyN(io.Discard, r.file, maxDiscarded) // the first error is the one to show
	}
	return added, err
}

func addUpload(r *request) error {
	added, err := r.upload(admin.AddUpload{})
	if err != nil {
		return r.reject("file", err, showUploads)
	}
	return r.done("/uploads", "Uploaded %s.", added.Name)
}

// findUpload returns the first of the caller's uploads that matches, or nil.
func findUpload(r *request, matches func(admin.Upload) bool) (*admin.Upload, error) {
	list, err := run(r, admin.ListUploads{})
	if i := slices.IndexFunc(list.Uploads, matches); i >= 0 {
		return &list.Uploads[i], nil
	}
	return nil, err
}

func confirmRemoveUpload(r *request) error {
	found, err := findUpload(r, func(u admin.Upload) bool { return u.ID == r.form.Get("id") })
	if found == nil {
		return cmp.Or[error](err, errNoPage)
	}
	return r.confirm("Delete "+found.Name+"?", confirmation{Detail: "Its link will stop working for everyone. This cannot be undone.", Button: "Delete the file", Back: "/uploads"})
}

func removeUpload(r *request) error {
	removed, err := run(r, admin.RemoveUpload{ID: r.form.Get("id")})
	if err != nil {
		return err
	}
	return r.done("/uploads", "Deleted %s.", removed.Name)
}
