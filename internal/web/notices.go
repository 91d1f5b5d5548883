package web

import (
	"slices"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/textio"
)

func showNotices(r *request) error {
	list, err := run(r, admin.ListNotices{})
	if err != nil {
		return err
	}
	slices.SortStableFunc(list.Notices, func(a, b admin.Notice) int { return b.Time.Compare(a.Time) })
	return r.render("notices", "Notices", pageOf(r.form, "/notices", list.Notices))
}

func dismissNotice(r *request) error { return dismiss(r, r.form.Get("id")) }

func confirmClearNotices(r *request) error {
	return r.confirm("Dismiss all notices?", confirmation{Detail: "They will not be shown again, here or on any device.", Button: "Dismiss all", Back: "/notices"})
}

func clearNotices(r *request) error { return dismiss(r, "all") }

func dismiss(r *request, id string) error {
	count, err := run(r, admin.DismissNotice{Scope: r.scope(), ID: id})
	if err != nil {
		return err
	}
	return r.done("/notices", "Dismissed %s.", textio.Count(count, "notice"))
}
