package simulator

import (
	"fmt"
	"strconv"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"
)

func (c *client) onList(*ircmsg.Message) {
	s := c.server
	c.reply(irc.RPL_LIST, Channel, strconv.Itoa(len(s.occupants(Channel))), "The channel of the simulated people")
	for i := range s.opts.Listed {
		c.reply(irc.RPL_LIST, fmt.Sprintf("#room%d", i), strconv.Itoa(i*7%500),
			fmt.Sprintf("[+nt] Welcome to room %d | Be kind, and do not ask to ask | Rules: https://example.org/rules/%[1]d", i))
	}
	c.reply(irc.RPL_LISTEND, "End of LIST")
}
