package report

import (
	"cmp"
	"strconv"
	"time"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/upload"
)

// Uploaded gives the link to a new upload, and nothing else if it has one, for scripts.
func Uploaded(u admin.Upload) string {
	if u.URL != "" {
		return u.URL
	}
	return sentence("Stored the file, but %v. Its link will then end in %s", admin.ErrNoSite, u.Path)
}

// Uploads returns the table of "upload list".
func Uploads(list admin.Uploads) string {
	if len(list.Uploads) == 0 {
		return "There are no uploads."
	}
	rows := [][]string{{"NAME", "SIZE", "UPLOADED (UTC)", "EXPIRES (UTC)", "LINK"}}
	for _, u := range list.Uploads {
		expires := "-"
		if !u.Expires.IsZero() {
			expires = u.Expires.UTC().Format(time.DateTime)
		}
		rows = append(rows, []string{cmp.Or(u.Name, "-"), upload.FormatSize(u.Size), u.Created.UTC().Format(time.DateTime), expires, cmp.Or(u.URL, u.Path)})
	}
	text := table(rows) + "\n" + sentence("In use: %s.", shareOf(list.Used, list.Quota))
	if list.Uploads[0].URL == "" {
		text += "\n" + sentence("The links are only paths, because %v.", admin.ErrNoSite)
	}
	return text
}

func shareOf(used, quota int64) string {
	if quota == 0 {
		return upload.FormatSize(used)
	}
	return upload.FormatSize(used) + " of " + upload.FormatSize(quota)
}

// UploadRemoved confirms "upload remove".
func UploadRemoved(u admin.Upload) string {
	return sentence("Removed %s. Its link no longer works.", cmp.Or(u.Name, u.ID))
}

// UploadTotals returns the table of "upload usage".
func UploadTotals(totals admin.UploadTotals) string {
	rows := [][]string{{"USER", "FILES", "IN USE"}}
	for _, t := range totals.Users {
		rows = append(rows, []string{t.User, strconv.Itoa(t.Files), shareOf(t.Used, t.Quota)})
	}
	return table(rows)
}
