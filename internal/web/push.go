package web

import (
	"cmp"
	"errors"

	"example.com/sluice/internal/accounts"
	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/push"
)

var webhookFormats = []option{{string(push.Ntfy), "ntfy"}, {string(push.JSON), "JSON"}}

func showPush(r *request) error {
	subscriptions, subscriptionsErr := run(r, admin.ListSubscriptions{})
	webhooks, err := run(r, admin.ListWebhooks{})
	if err := cmp.Or(subscriptionsErr, err); err != nil {
		return err
	}
	return r.render("push", "Push", struct {
		admin.Subscriptions
		admin.Webhooks
		Formats []option
	}{subscriptions, webhooks, webhookFormats})
}

func addWebhook(r *request) error {
	add := admin.AddWebhook{Name: r.form.Get("name"), URL: r.form.Get("url"), Format: r.form.Get("format"), Token: r.form.Get("bearer")}
	added, err := run(r, add)
	switch {
	case err == nil:
		return r.done("/push", "Added the webhook %s.", added.Name)
	case !accounts.ValidName(accounts.CanonicalName(add.Name)):
		return r.reject("name", err, showPush)
	case errors.Is(err, push.ErrBadToken):
		return r.reject("bearer", err, showPush)
	default:
		return r.reject("url", err, showPush)
	}
}

func testWebhook(r *request) error {
	name, err := run(r, admin.TestWebhook{Name: r.form.Get("webhook")})
	if err != nil {
		return r.reject("", err, showPush)
	}
	return r.done("/push", "The webhook %s accepted a test.", name)
}

func confirmRemoveWebhook(r *request) error {
	return r.confirm("Remove "+r.form.Get("webhook")+"?", confirmation{Detail: "This webhook will get no more notifications.", Button: "Remove the webhook", Back: "/push"})
}

func removeWebhook(r *request) error {
	name, err := run(r, admin.RemoveWebhook{Name: r.form.Get("webhook")})
	if err != nil {
		return err
	}
	return r.done("/push", "Removed the webhook %s.", name)
}

func confirmRemoveSubscription(r *request) error {
	return r.confirm("Remove this subscription?", confirmation{
		Detail: "Its client will get no more notifications until it next connects. To stop it for good, remove the device.", Button: "Remove the subscription", Back: "/push",
	})
}

func removeSubscription(r *request) error {
	if _, err := run(r, admin.RemoveSubscription{ID: r.form.Get("subscription")}); err != nil {
		return err
	}
	return r.done("/push", "Removed the subscription.")
}
