package accounts

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"sync"
	"time"
)

// returnTime is how long after an upgrade a password is checked by its digest.
const returnTime = 5 * time.Minute

// RecentLogins lets the clients that an upgrade has disconnected log in again at once. At bcrypt's
// pace, the last of a thousand would wait for half a minute. It keeps, in memory only, a keyed
// digest of the password that each user last logged in with, and the next process is sent those.
type RecentLogins struct {
	mu      sync.Mutex
	current digests
	// inherited is from the last process, and counts until expires.
	inherited digests
	expires   time.Time
}

// digests is part of a released format.
type digests struct {
	Key    []byte
	ByUser map[string][]byte
}

// of covers the stored hash as well, so that a change of password ends the digest.
func (d *digests) of(hash, password string) []byte {
	mac := hmac.New(sha256.New, d.Key)
	mac.Write([]byte(hash + "\x00" + password))
	return mac.Sum(nil)
}

func (r *RecentLogins) note(user, hash, password string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.Key == nil {
		r.current = digests{[]byte(rand.Text()), map[string][]byte{}}
	}
	r.current.ByUser[user] = r.current.of(hash, password)
}

func (r *RecentLogins) matches(user, hash, password string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !time.Now().Before(r.expires) {
		r.inherited = digests{}
	}
	want, known := r.inherited.ByUser[user]
	return known && hmac.Equal(want, r.inherited.of(hash, password))
}

// Snapshot is for [RecentLogins.Restore] in the next process. Never store it.
func (r *RecentLogins) Snapshot() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(r.current) // gob takes all of its types
	return encoded.Bytes()
}

// Restore takes the last process's snapshot. If that cannot be read, logins are merely slower.
func (r *RecentLogins) Restore(snapshot []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if gob.NewDecoder(bytes.NewReader(snapshot)).Decode(&r.inherited) == nil {
		r.expires = time.Now().Add(returnTime)
	}
}
