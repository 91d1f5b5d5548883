package metadata

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ergochat/irc-go/ircmsg"
	"gopkg.in/irc.v4"

	"example.com/sluice/wire"
)

// Reasons why a lookup gives no profile, beside an [*Error] from the server.
var (
	ErrUnsupported = errors.New("this network has no metadata")
	ErrQueueFull   = errors.New("too many lookups are waiting")
	ErrGone        = errors.New("no longer in sight")
	ErrNoTarget    = errors.New("not a nick, or a channel that we are in")
	// ErrUnrecorded ends a lookup that a replayed log cannot answer. What the cache holds then stands.
	ErrUnrecorded = errors.New("not in the log")
)

// A Code is the kind of a refusal, by its name in draft/metadata-2.
type Code string

// The codes that have a meaning in every dialect.
const (
	InvalidTarget     Code = "INVALID_TARGET"
	InvalidKey        Code = "KEY_INVALID"
	InvalidValue      Code = "VALUE_INVALID"
	InvalidSubcommand Code = "SUBCOMMAND_INVALID"
	NoPermission      Code = "KEY_NO_PERMISSION"
	KeyNotSet         Code = "KEY_NOT_SET"
	LimitReached      Code = "LIMIT_REACHED"
	RateLimited       Code = "RATE_LIMITED"
	TooManySubs       Code = "TOO_MANY_SUBS"
)

// draft3Codes gives the codes that draft/metadata-3 renamed.
var draft3Codes = map[Code]string{
	InvalidKey:        "INVALID_KEY",
	InvalidValue:      "INVALID_VALUE",
	InvalidSubcommand: "INVALID_PARAMS",
}

// draft2Context gives the number of parameters of the codes to which draft/metadata-3 added one.
var draft2Context = map[Code]int{InvalidValue: 0, LimitReached: 1}

var numericCodes = map[string]Code{
	irc.ERR_NOSUCHNICK:        InvalidTarget,
	irc.ERR_NOSUCHCHANNEL:     InvalidTarget,
	irc.ERR_TARGETINVALID:     InvalidTarget,
	irc.ERR_METADATALIMIT:     LimitReached,
	irc.ERR_KEYINVALID:        InvalidKey,
	irc.ERR_KEYNOPERMISSION:   NoPermission,
	wire.ErrKeyNotSet:         KeyNotSet,
	wire.ErrMetadataManySubs:  TooManySubs,
	wire.ErrMetadataRateLimit: RateLimited,
	wire.ErrMetadataCommand:   InvalidSubcommand,
}

// An Error is a server's refusal of a METADATA command, in any dialect.
type Error struct {
	Code Code
	// Context holds what the refusal is about, such as a target and a key.
	Context []string
	Text    string
}

// ParseError reads a reply to a METADATA command. It returns nil unless m is a refusal.
func ParseError(m *ircmsg.Message) *Error {
	var e Error
	var rest []string
	if code, ok := numericCodes[m.Command]; ok && len(m.Params) > 1 {
		e.Code, rest = code, m.Params[1:]
	} else if m.Command == "FAIL" && len(m.Params) > 2 && m.Params[0] == "METADATA" {
		e.Code, rest = Code(m.Params[1]), m.Params[2:]
	} else {
		return nil
	}
	for code, renamed := range draft3Codes {
		if string(e.Code) == renamed {
			e.Code = code
		}
	}
	if len(rest) == 1 && m.Command != "FAIL" {
		// These legacy numerics name the key and have no text.
		rest = []string{wire.Word(rest[0]), strings.ToLower(strings.ReplaceAll(string(e.Code), "_", " "))}
	}
	e.Context, e.Text = rest[:len(rest)-1], rest[len(rest)-1]
	return &e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Text }

// RetryAfter returns how long to wait after a [RateLimited] refusal.
func (e *Error) RetryAfter() time.Duration {
	if len(e.Context) == 0 {
		return ParseDelay("")
	}
	return ParseDelay(e.Context[len(e.Context)-1])
}

// Fail returns e as a server of this dialect sends it.
func (d Dialect) Fail(e *Error) ircmsg.Message {
	code, context := string(e.Code), e.Context
	if renamed, ok := draft3Codes[e.Code]; ok && d == Draft3 {
		code = renamed
	}
	if size, ok := draft2Context[e.Code]; ok && d == Draft2 {
		context = context[:min(len(context), size)]
	}
	return wire.New("FAIL", slices.Concat([]string{"METADATA", code}, context, []string{e.Text})...)
}

// ParseDelay reads the seconds that a server asks us to wait. The result is
// between one second and ten minutes, so that a server can neither spin us nor
// park us, and is five seconds if the server gave no number.
func ParseDelay(seconds string) time.Duration {
	n, err := strconv.ParseInt(seconds, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		n = 5
	}
	return time.Duration(min(max(n, 1), 600)) * time.Second
}
