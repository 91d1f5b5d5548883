package report

import (
	"cmp"
	"time"

	"example.com/sluice/internal/admin"
)

// Webhooks returns the table of "webhook list".
func Webhooks(list admin.Webhooks) string {
	if len(list.Webhooks) == 0 {
		return "There are no webhooks. 'webhook add NAME URL' adds one."
	}
	rows := [][]string{{"WEBHOOK", "FORMAT", "HOST", "STATE"}}
	for _, w := range list.Webhooks {
		state := "on"
		if w.Stopped {
			state = "stopped by a change of password or certificate; add it again"
		}
		rows = append(rows, []string{w.Name, w.Format, w.Host, state})
	}
	return table(rows)
}

// WebhookAdded confirms "webhook add".
func WebhookAdded(w admin.Webhook) string {
	return sentence("Added the webhook %s. %s will get the text of private messages and highlights. Try it with 'webhook test %[1]s'.", w.Name, w.Host)
}

// WebhookRemoved confirms "webhook remove".
func WebhookRemoved(name string) string { return sentence("Removed the webhook %s.", name) }

// WebhookTested confirms "webhook test".
func WebhookTested(name string) string { return sentence("The webhook %s accepted a test.", name) }

// Subscriptions returns the table of "push list".
func Subscriptions(list admin.Subscriptions) string {
	if len(list.Subscriptions) == 0 {
		return "No client has subscribed to Web Push. One that supports it, such as Goguma, does so when it connects."
	}
	rows := [][]string{{"ID", "DEVICE", "NETWORK", "PUSH SERVICE", "RENEWED"}}
	for _, s := range list.Subscriptions {
		rows = append(rows, []string{s.ID, cmp.Or(s.Device, "(unnamed)"), s.Network, s.Host, s.Renewed.UTC().Format(time.DateOnly)})
	}
	return table(rows)
}

// SubscriptionRemoved confirms "push remove".
func SubscriptionRemoved(id string) string {
	return sentence("Removed the subscription %s. Its client may subscribe again when it next connects.", id)
}
