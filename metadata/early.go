package metadata

// maxEarly bounds the profiles held for nicks that NAMES has yet to introduce.
const maxEarly = 100_000

// earlyProfiles holds what Ergo pushes between our JOIN and NAMES, when the state does not know the nicks yet.
type earlyProfiles struct {
	byNick  map[string]Profile // by folded nick
	joining int                // channels between our JOIN and the end of NAMES
}

// add keeps u if we are joining a channel and there is room.
func (e *earlyProfiles) add(key string, u Update) {
	if _, held := e.byNick[key]; e.joining == 0 || !held && len(e.byNick) >= maxEarly {
		return
	}
	if e.byNick == nil {
		e.byNick = map[string]Profile{}
	}
	e.byNick[key] = e.byNick[key].with(u)
}

// endNames returns the profiles held so far, and forgets them.
func (e *earlyProfiles) endNames() map[string]Profile {
	held := e.byNick
	e.byNick, e.joining = nil, max(e.joining-1, 0)
	return held
}
