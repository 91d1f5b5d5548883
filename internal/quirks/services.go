package quirks

import (
	"regexp"
	"strings"

	"github.com/ergochat/irc-go/ircfmt"
)

// A Service takes a login by message.
type Service struct {
	Nick string
	// Aliases are commands by which a server passes text to the service and to
	// nobody else who has taken its nick.
	Aliases []string
	// Address is nick@server, where the network documents one.
	Address string
	verb    string
}

var services = map[string]*Service{
	"nickserv": {Nick: "NickServ", Aliases: []string{"NS", "NICKSERV"}, verb: "IDENTIFY"},
	"q":        {Nick: "Q", Address: "Q@CServe.quakenet.org", verb: "AUTH"},
	"x":        {Nick: "X", Address: "x@channels.undernet.org", verb: "LOGIN"},
}

// ServiceNamed returns the service that has this nick, or nil.
func ServiceNamed(nick string) *Service { return services[strings.ToLower(nick)] }

// Login returns what to say to the service, on a server of that family.
func (s *Service) Login(family *Family, account, password string) string {
	if family.PasswordFirst {
		account, password = password, account
	}
	return s.verb + " " + account + " " + password
}

// A Verdict is what a service's message says of our login.
type Verdict uint8

// The verdicts.
const (
	NoVerdict Verdict = iota
	LoggedIn
	LoginRefused
	LoginWanted // it asks us to identify
)

// These cover Atheme, Anope, Ergo, OFTC, DALnet, Q and X, in English. Where they
// do not, 900, ACCOUNT or a user mode still shows a success.
var (
	loggedIn = regexp.MustCompile(`^(sorry, )?you( are|'re) (now|already|successfully) (identified|logged in|authenticated)|` +
		`^password accepted|^authentication successful|automatically identified|not available once you have authed`)
	loginRefused = regexp.MustCompile(`^invalid password|password (supplied for \S+ is )?incorrect|^(identify|authentication) failed|` +
		`^you cannot log in|is suspended|^too many users auth|^password authentication is disabled|sessions logged in to`)
	unregistered = regexp.MustCompile(`(\S+) (isn't|is not) (a )?registered`)
	loginWanted  = regexp.MustCompile(`^this nick(name)? is (registered|owned)`)
)

// ReadVerdict reads a service's message to someone who logs in to account. It also returns it without formatting.
func ReadVerdict(message, account string) (Verdict, string) {
	plain := ircfmt.Strip(message)
	text := strings.ToLower(plain)
	// Services also greet a nick that is not registered, which need not be the account.
	unknown := unregistered.FindStringSubmatch(text)
	switch {
	case loggedIn.MatchString(text):
		return LoggedIn, plain
	case loginRefused.MatchString(text), unknown != nil && strings.EqualFold(unknown[1], account):
		return LoginRefused, plain
	case loginWanted.MatchString(text):
		return LoginWanted, plain
	default:
		return NoVerdict, plain
	}
}
