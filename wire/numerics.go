package wire

import "github.com/ergochat/irc-go/ircmsg"

// Metadata numerics that gopkg.in/irc.v4 lacks or knows by an older meaning.
const (
	RplKeyNotSet         = "766"
	ErrKeyNotSet         = "768"
	RplMetadataSubOK     = "770"
	RplMetadataUnsubOK   = "771"
	RplMetadataSubs      = "772"
	ErrMetadataManySubs  = "773"
	RplMetadataSyncLater = "774"
	ErrMetadataRateLimit = "775"
	ErrMetadataCommand   = "776"
)

// Numerics in wide use that gopkg.in/irc.v4 lacks.
const (
	RplCreationTime   = "329"
	RplTopicWhoTime   = "333"
	RplReopList       = "344"
	RplEndOfReopList  = "345"
	RplWhoX           = "354"
	RplVisibleHost    = "396"
	ErrUnknownError   = "400"
	ErrInputTooLong   = "417"
	ErrTooManyAway    = "429"
	ErrNickTooFast    = "438"
	ErrTargetTooFast  = "439"
	ErrLinkChannel    = "470"
	ErrNeedRegistered = "477"
	ErrModeParam      = "696"
	ErrTargetChange   = "707"
	ErrCallerID       = "716"
	RplCallerNotified = "717"
	RplQuietList      = "728"
	RplEndOfQuietList = "729"
	ErrModeLocked     = "742"
)

// IsNumeric reports whether command is a three-digit reply.
func IsNumeric(command string) bool {
	return len(command) == 3 && command[0] >= '0' && command[0] <= '9'
}

// IsReply reports whether m is a numeric or a standard reply, which a server
// sends to one client only.
func IsReply(m *ircmsg.Message) bool {
	return IsNumeric(m.Command) || m.Command == "FAIL" || m.Command == "WARN" || m.Command == "NOTE"
}

// IsError reports whether m is a FAIL or a numeric in the error range.
func IsError(m *ircmsg.Message) bool {
	return m.Command == "FAIL" || IsNumeric(m.Command) && (m.Command[0] == '4' || m.Command[0] == '5')
}
