package admin

import (
	"context"
	"time"

	"example.com/sluice/internal/push"
	"example.com/sluice/storage"
)

func init() {
	Register(ListWebhooks{})
	Register(AddWebhook{})
	Register(RemoveWebhook{})
	Register(TestWebhook{})
	Register(ListSubscriptions{})
	Register(RemoveSubscription{})
}

// ListWebhooks returns the webhooks of a user.
type ListWebhooks struct {
	User string
}

// Webhooks is the result of [ListWebhooks].
type Webhooks struct {
	Webhooks []Webhook `json:"webhooks"`
}

// A Webhook is a URL that gets a user's pushes. Only its host is ever shown, since the rest is a secret.
type Webhook struct {
	Name     string    `json:"name"`
	Format   string    `json:"format"`
	Host     string    `json:"host"`
	HasToken bool      `json:"has_token"`
	Added    time.Time `json:"added"`
	// Stopped is set if the user's password has changed since, or a certificate was removed. It gets nothing until it is added again.
	Stopped bool `json:"stopped"`
}

func webhookOf(w push.Webhook) Webhook {
	return Webhook{w.Name, string(w.Format), w.Host(), w.Token != "", w.Renewed, w.Stopped}
}

// Run implements [Command].
func (c ListWebhooks) Run(_ context.Context, env Env) (list Webhooks, err error) {
	user, err := env.orFirstAdmin().User(c.User)
	if err != nil {
		return list, err
	}
	webhooks, err := env.Bouncer.Push.Webhooks(user)
	for _, w := range webhooks {
		list.Webhooks = append(list.Webhooks, webhookOf(w))
	}
	return list, err
}

// AddWebhook adds a webhook, or replaces the one of that name. Format is "ntfy", the default, or "json". Token is optional.
// A device's password does not allow it, since the webhook would go on getting messages after that device was removed.
type AddWebhook struct {
	User, Name, URL, Format, Token string
}

// Run implements [Command].
func (c AddWebhook) Run(_ context.Context, env Env) (Webhook, error) {
	user, err := env.credentialsOf(c.User)
	if err != nil {
		return Webhook{}, err
	}
	added, err := env.Bouncer.Push.AddWebhook(user, push.Target{Name: c.Name, Format: push.Format(c.Format), URL: c.URL, Token: c.Token, Restricted: !env.Caller.Admin})
	return webhookOf(push.Webhook{Target: added}), err
}

// RemoveWebhook removes a webhook, and returns its name.
type RemoveWebhook struct {
	User, Name string
}

// Run implements [Command].
func (c RemoveWebhook) Run(_ context.Context, env Env) (string, error) {
	user, err := env.User(c.User)
	if err != nil {
		return "", err
	}
	return c.Name, env.Bouncer.Push.RemoveWebhook(user, c.Name)
}

// TestWebhook sends a webhook one event, waits up to 15 seconds for it to be accepted, and returns its name.
type TestWebhook struct {
	User, Name string
}

// Run implements [Command].
func (c TestWebhook) Run(ctx context.Context, env Env) (string, error) {
	user, err := env.User(c.User)
	if err != nil {
		return "", err
	}
	return c.Name, env.Bouncer.Push.TestWebhook(ctx, user, c.Name)
}

// ListSubscriptions returns the Web Push subscriptions of a user's clients.
type ListSubscriptions struct {
	User string
}

// Subscriptions is the result of [ListSubscriptions].
type Subscriptions struct {
	Subscriptions []Subscription `json:"subscriptions"`
}

// A Subscription is one client's, to one network. Host is its push service's.
type Subscription struct {
	ID      string    `json:"id"`
	Network string    `json:"network"`
	Device  string    `json:"device"`
	Host    string    `json:"host"`
	Renewed time.Time `json:"renewed"`
}

// Run implements [Command].
func (c ListSubscriptions) Run(_ context.Context, env Env) (list Subscriptions, err error) {
	user, err := env.orFirstAdmin().User(c.User)
	if err != nil {
		return list, err
	}
	histories, err := env.Bouncer.Histories.Of(user, "")
	if err != nil {
		return list, err
	}
	names := map[storage.NetworkID]string{}
	for _, h := range histories {
		names[h.Network.ID] = h.Network.Name
	}
	subscriptions, err := env.Bouncer.Push.Subscriptions(user)
	for _, s := range subscriptions {
		list.Subscriptions = append(list.Subscriptions, Subscription{s.Name, names[s.Network], s.Device, s.Host(), s.Renewed})
	}
	return list, err
}

// RemoveSubscription removes a subscription, and returns its ID. A client that can still log in will make another.
type RemoveSubscription struct {
	User, ID string
}

// Run implements [Command].
func (c RemoveSubscription) Run(_ context.Context, env Env) (string, error) {
	user, err := env.User(c.User)
	if err != nil {
		return "", err
	}
	return c.ID, env.Bouncer.Push.RemoveSubscription(user, c.ID)
}
