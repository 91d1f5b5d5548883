package main

import (
	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) pushCommand() *cobra.Command {
	var list admin.ListSubscriptions
	var remove admin.RemoveSubscription
	cmd := group(help{
		use: "push", short: "See which clients get push notifications",
		long: "A client that supports Web Push subscribes by itself. For other phones, see 'webhook'.",
	},
		listing(a, help{use: "list", short: "List the Web Push subscriptions", example: "sluice push list"}, &list, report.Subscriptions),
		action(a, help{use: "remove ID", short: "Remove a subscription", example: "sluice push remove 3f9a61c07b2e"}, &remove, report.SubscriptionRemoved, &remove.ID))
	sharedFlag(cmd, "user", userUsage, &list.User, &remove.User)
	return cmd
}

func (a *app) webhookCommand() *cobra.Command {
	var list admin.ListWebhooks
	var add admin.AddWebhook
	var remove admin.RemoveWebhook
	var test admin.TestWebhook
	cmd := group(help{
		use: "webhook", short: "Send private messages, highlights and invitations to ntfy or another URL",
		long: "A webhook gets the same events as a phone with Web Push, from all of the user's networks.",
	},
		listing(a, help{use: "list", short: "List the webhooks, without their secrets", example: "sluice webhook list"}, &list, report.Webhooks),
		a.webhookAddCommand(&add),
		action(a, help{use: "remove NAME", short: "Remove a webhook", example: "sluice webhook remove phone"}, &remove, report.WebhookRemoved, &remove.Name),
		action(a, help{use: "test NAME", short: "Send a webhook a test", example: "sluice webhook test phone"}, &test, report.WebhookTested, &test.Name))
	sharedFlag(cmd, "user", userUsage, &list.User, &add.User, &remove.User, &test.User)
	return cmd
}

func (a *app) webhookAddCommand(add *admin.AddWebhook) *cobra.Command {
	cmd := action(a, help{
		use: "add NAME [URL]", short: "Add a webhook, or replace the one of that name",
		long:    "Without URL it asks for one, which keeps it out of the shell's history and the list of processes.",
		example: "sluice webhook add phone https://ntfy.sh/a-topic-that-nobody-can-guess\nsluice webhook add home --format json --url-stdin --token-stdin < url-and-token.txt",
	}, add, report.WebhookAdded, &add.Name, &add.URL)
	cmd.Flags().StringVar(&add.Format, "format", "ntfy", "the `FORMAT` of its requests: ntfy or json")
	url, token := &secret{name: "url", usage: "the webhook's URL"}, &secret{name: "token", usage: "the webhook's bearer token"}
	url.register(a, cmd)
	token.register(a, cmd)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(args) < 2 {
			add.URL, err = url.read(cmd)
		}
		if err == nil && token.given(cmd) {
			add.Token, err = token.read(cmd)
		}
		return err
	}
	return cmd
}
