package accounts

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	"example.com/sluice/storage"
)

const (
	// SessionLifetime is how long a browser stays logged in.
	SessionLifetime = 30 * 24 * time.Hour
	// maxSessions bounds those of one user. A further login ends the oldest.
	maxSessions = 20
)

// Why a browser is not logged in.
var (
	ErrNoSession      = errors.New("not logged in")
	ErrDevicePassword = errors.New("that is a device's password; log in with your own")
)

// Sessions keeps the logins of browsers. A browser holds a token, of which only a hash is stored.
type Sessions struct {
	reg   *Registry
	table storage.UserTable[session]
}

type session struct {
	Proof   Proof     `json:"proof"`
	Started time.Time `json:"started"`
}

// sessionsTable names the user table that holds them.
const sessionsTable = "sessions"

// NewSessions returns the sessions of reg's users.
func NewSessions(reg *Registry) Sessions {
	return Sessions{reg, storage.NewUserTable[session](reg.store, sessionsTable)}
}

// Start checks a user's own password, under the same throttle as any login, and returns the token of a new session.
func (ss Sessions) Start(address netip.Addr, c Credentials) (token string, err error) {
	id, err := ss.reg.Authenticate(address, c)
	if err != nil {
		return "", err
	}
	if id.Proof.ByDevice() {
		return "", ErrDevicePassword
	}
	return ss.open(id)
}

// open returns the token of a new session for a login that has been checked.
func (ss Sessions) open(id Identity) (token string, err error) {
	token = id.User + ":" + rand.Text()
	_, key := splitToken(token)
	return token, ss.table.Update(id.User, func(sessions map[string]session) error {
		oldestFirst := slices.SortedFunc(maps.Keys(sessions), func(a, b string) int { return sessions[a].Started.Compare(sessions[b].Started) })
		for _, old := range oldestFirst[:max(0, len(sessions)+1-maxSessions)] {
			delete(sessions, old)
		}
		sessions[key] = session{id.Proof, time.Now()}
		return nil
	})
}

// Caller returns the user whom a token logs in, with the rights that they have now, or [ErrNoSession].
func (ss Sessions) Caller(token string) (Caller, error) {
	user, key := splitToken(token)
	s, found, err := ss.table.Get(user, key)
	switch {
	case err != nil:
		return Caller{}, err
	case !found || time.Since(s.Started) >= SessionLifetime || !ss.reg.StillValid(user, s.Proof):
		return Caller{}, ErrNoSession
	default:
		return ss.reg.CallerFor(Identity{User: user, Proof: s.Proof})
	}
}

// End ends the session of a token.
func (ss Sessions) End(token string) error { return ss.table.Delete(splitToken(token)) }

func splitToken(token string) (user, key string) {
	user, _, _ = strings.Cut(token, ":")
	sum := sha256.Sum256([]byte(token))
	return user, hex.EncodeToString(sum[:])
}
