package network

// BeforeNextLine has wait called, without the lock, before the upstream's next line is read.
// It slows a source of output that history does not keep. wait must not block for long.
func (n Locked) BeforeNextLine(wait func()) { n.Network.nextLine.Store(&wait) }

// pace runs before each line, since one read of the socket can hold enough to fill the store's backlog.
func (nw *Network) pace() {
	nw.History.Throttle()
	if nw.nextLine.Load() != nil {
		(*nw.nextLine.Swap(nil))()
	}
}
