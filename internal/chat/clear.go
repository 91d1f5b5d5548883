package chat

// Clear hides the buffer's lines so far, until [Lines.Unclear]. It deletes none.
func (b *Buffer) Clear() error {
	if b.IsMentions() {
		return errServerBuffer
	}
	b.show(Info, "Cleared. Scroll back for earlier messages.")
	b.Lines.cleared = b.Lines.At(b.Lines.Len() - 1)
	return nil
}

// First returns the index of the oldest line that [Buffer.Clear] has not hidden.
func (ls *Lines) First() int {
	if ls.cleared == nil {
		return 0
	}
	return max(ls.Index(ls.cleared), 0)
}

// Unclear shows all lines again.
func (ls *Lines) Unclear() { ls.cleared = nil }
