// Package chat is what a chat front end shows, without the screen: networks,
// buffers and their lines, history paging, unread counts, messages that wait
// for the server, members and typing.
//
// A [Client] has a [Network] for each connection, and a Network has a [Buffer]
// for each channel or private conversation. The front end reads their exported
// fields, and changes them only by calling methods. Strings are as the server
// sent them, so the front end must make them safe to display.
//
// Nothing here is locked. One goroutine, the front end's, makes every call and
// runs the functions that arrive on [Loop.Calls]. Callbacks run on it too.
package chat

import (
	"cmp"
	"context"
	"slices"

	"example.com/sluice/engine"
)

// A Frontend shows a [Client] to the user.
type Frontend interface {
	// Draft returns what the user has typed and not yet sent.
	Draft() string
	// Busy reports whether opening another buffer would interrupt the user.
	Busy() bool
	// Watching reports whether the user can see new lines arrive in b.
	Watching(b *Buffer) bool

	// Opened is called when a buffer has been opened. It may be the same as previous.
	Opened(previous *Buffer)
	// Mentioned is called for a live line that should notify, such as a mention or a private message.
	Mentioned(b *Buffer, l *Line)
	// SentSecret is called with text that holds a password, which must not stay in any input history.
	SentSecret(text string)
	// NoNetworks is called if the bouncer has no network yet.
	NoNetworks()
	// Failed is called if the first login is refused, since the same password would only fail again.
	Failed(err error)
}

// Options say what a [Client] connects to.
type Options struct {
	// Connect returns the settings for a bouncer's named network, or for the first connection if the name is empty.
	Connect func(network string) (engine.Endpoint, engine.Config)
	// Name is what to call the first connection.
	Name string
	// Last is the buffer to open when it appears.
	Last Place
	// Upload, if set, takes files in place of the server's FILEHOST.
	Upload Uploader
}

// A Place names a buffer, so that it can be opened again after a restart.
type Place struct {
	Network, Buffer string
}

// A Client holds the user's networks, and knows which buffer is open.
type Client struct {
	Loop *Loop
	// Current is the open buffer. It is never nil.
	Current  *Buffer
	Visible  Visible
	Mentions Mentions
	Uploads  Uploads

	front    Frontend
	settings func(network string) (engine.Endpoint, engine.Config)
	// first is the first connection. To a bouncer, it only lists the other networks.
	first    *Network
	networks []*Network
	// awaited is the buffer to open when it appears. chosen is set once any has been opened.
	awaited Place
	chosen  bool
}

// New starts the first connection. All connections end when ctx is done; [Loop.Wait] waits for that.
func New(ctx context.Context, front Frontend, opts Options) (*Client, error) {
	c := &Client{Loop: newLoop(ctx), front: front, settings: opts.Connect, awaited: opts.Last}
	c.Visible.client = c
	c.Uploads = Uploads{client: c, local: opts.Upload}
	first, err := c.connect("", opts.Name)
	if err != nil {
		return nil, err
	}
	c.first, c.Current, c.Mentions = first, first.Server, Mentions{newBuffer(first, "", false), c}
	return c, nil
}

// connect adds a network. login is the bouncer's name for it, or empty for the first connection.
func (c *Client) connect(login, name string) (*Network, error) {
	endpoint, cfg := c.settings(login)
	cfg.Caps = wantedCaps
	if login != "" {
		cfg.Subscribe = subscribedKeys
	}
	n, err := newNetwork(c, name, endpoint, cfg)
	if err == nil {
		c.networks = append(c.networks, n)
	}
	return n, err
}

func (c *Client) disconnect(n *Network) {
	n.conn.stop()
	c.networks = slices.DeleteFunc(c.networks, func(other *Network) bool { return other == n })
	c.Mentions.forget(n)
	if c.Current.Network == n {
		c.Open(c.Buffers()[0])
	}
}

// Bouncer returns nil unless the first connection is to a bouncer, with a login that names no network.
func (c *Client) Bouncer() *Bouncer {
	if !c.first.unbound() {
		return nil
	}
	return &Bouncer{c.first}
}

// Place returns the buffer to open next time: the open one, unless [Options.Last] is still awaited.
func (c *Client) Place() Place {
	if c.awaited != (Place{}) {
		return c.awaited
	}
	return c.Current.place()
}

// Buffers returns every buffer in the order in which to list them.
func (c *Client) Buffers() (all []*Buffer) {
	for _, n := range c.networks {
		if !n.unbound() || len(c.networks) == 1 {
			all = n.buffers.appendSorted(append(all, n.Server))
		}
	}
	if mentions := c.Mentions.Buffer; mentions.Lines.Len() > 0 || mentions == c.Current {
		all = append(all, mentions)
	}
	return all
}

// Open makes b the current buffer.
func (c *Client) Open(b *Buffer) {
	c.awaited, c.chosen = Place{}, true
	c.show(b)
}

func (c *Client) show(b *Buffer) {
	previous := c.Current
	if b == c.Mentions.Buffer {
		b.Network = previous.Network
		c.Mentions.search()
	}
	if previous != b {
		previous.Draft = c.front.Draft()
		previous.Unread.leave()
		c.Visible.leave(previous.Network, b.Network)
	}
	c.Current = b
	b.Members.fetch()
	c.front.Opened(previous)
}

// redirect moves the user and their draft to another buffer, if they are in from.
func (c *Client) redirect(from, to *Buffer) {
	if c.Current == from {
		to.Draft = cmp.Or(c.front.Draft(), to.Draft)
		c.show(to)
		from.Draft = ""
	}
}

// Step opens the next buffer in the list for 1, and the previous for -1.
func (c *Client) Step(by int) {
	all := c.Buffers()
	c.Open(all[(max(slices.Index(all, c.Current), 0)+by+len(all))%len(all)])
}

// OpenUnread opens the first buffer with a mention, or else with anything unread. It reports whether there was one.
func (c *Client) OpenUnread() bool {
	all := c.Buffers()
	i := slices.IndexFunc(all, func(b *Buffer) bool { return b.Unread.Mentions() > 0 })
	if i < 0 {
		i = slices.IndexFunc(all, func(b *Buffer) bool { return b.Unread.Count() > 0 && !b.Muted })
	}
	if i >= 0 {
		c.Open(all[i])
	}
	return i >= 0
}

// UnreadElsewhere adds up the buffers that are not muted, other than except, which may be nil.
func (c *Client) UnreadElsewhere(except *Buffer) (unread, mentions int) {
	for _, n := range c.networks {
		for _, b := range n.buffers.byName {
			if b != except && !b.Muted {
				unread, mentions = unread+b.Unread.Count(), mentions+b.Unread.Mentions()
			}
		}
	}
	return unread, mentions
}

// offer opens a new buffer if it is the awaited one, or if none is awaited and it is the first channel.
func (c *Client) offer(b *Buffer) {
	if c.awaited == b.place() || c.awaited == (Place{}) && b.IsChannel && c.mayChoose() {
		c.Open(b)
	}
}

// openFirstChannel is for when n has sent all its buffers, and the awaited one was not among them.
func (c *Client) openFirstChannel(n *Network) {
	awaitedElsewhere := slices.ContainsFunc(c.networks, func(other *Network) bool {
		return other != n && !other.unbound() && other.Name == c.awaited.Network
	})
	all := n.buffers.appendSorted(nil)
	if i := slices.IndexFunc(all, func(b *Buffer) bool { return b.Joined }); i >= 0 && !awaitedElsewhere && c.mayChoose() {
		c.Open(all[i])
	}
}

func (c *Client) mayChoose() bool { return !c.chosen && !c.front.Busy() }
