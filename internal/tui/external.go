package tui

import (
	"context"
	"errors"
	"fmt"
)

// editExternally lends the terminal to the user's editor. Messages arrive meanwhile, but nothing is drawn or marked read.
func editExternally(u *ui) {
	if u.edit == nil {
		u.report(errors.New("there is no editor to run"))
		return
	}
	if err := u.canvas.screen.Suspend(); err != nil {
		u.report(err)
		return
	}
	u.suspended = true
	b, draft := u.chat.Current, u.editor.String()
	u.chat.Loop.Go(func(ctx context.Context) {
		text, err := u.edit(ctx, draft)
		u.chat.Loop.Post(func() {
			resume(u)
			switch {
			case err != nil:
				u.report(fmt.Errorf("the input is unchanged: %w", err))
			case b == u.chat.Current:
				u.editor.Replace(text)
			default: // the server has moved us, and the text must not go to another audience
				b.Draft, u.status = text, "Your text is the draft in "+b.Title()
			}
		})
	})
}

func resume(u *ui) {
	if err := u.canvas.screen.Resume(); err != nil {
		u.Failed(fmt.Errorf("cannot take the terminal back from the editor: %w", err))
		return
	}
	u.suspended = false
	u.canvas.redraw()
}
