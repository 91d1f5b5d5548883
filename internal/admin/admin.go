// Package admin holds the commands that read and change a bouncer's data, and
// runs them in whichever process has the data folder open.
package admin

import (
	"context"
	"encoding/gob"
	"io"

	"example.com/sluice/internal/bouncer"
)

// A Command is one administrative request. Its exported fields travel over
// the control socket.
type Command interface {
	Run(ctx context.Context, env Env) error
}

// Env is what a command runs against.
type Env struct {
	Bouncer *bouncer.Bouncer
	Caller  bouncer.Caller
	// Out takes the result.
	Out io.Writer
}

func init() {
	for _, c := range []Command{
		AddUser{}, ListUsers{}, SetPassword{}, RemoveUser{}, SetRole{}, SetCertificate{},
		AddNetwork{}, SetNetwork{}, ListNetworks{}, RemoveNetwork{}, Status{},
		ShowNetwork{}, RenameNetwork{}, ReconnectNetwork{}, DisconnectNetwork{}, NetworkCertificate{},
		ListChannels{}, JoinChannel{}, PartChannel{}, DetachChannel{},
		ListNotices{}, DismissNotice{}, ListQueue{}, ClearQueue{}, Profile{},
		Search{}, Export{}, importBatch{}, importZNC{}, attach{}, resolveUser{}, Backup{}, Compact{},
	} {
		gob.Register(c)
	}
}
