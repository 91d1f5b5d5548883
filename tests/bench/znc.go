package main

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"syscall"
)

const zncName = "ZNC"

// The negative FloodRate does for ZNC what the server's SAFERATE does for the others.
const zncConfig = `Version = 1.8.2
<Listener bench>
	Host = 127.0.0.1
	Port = %[1]d
	IPv6 = false
	AllowWeb = false
</Listener>
<User %[2]s>
	Nick = %[2]s
	Pass = plain#%[3]s
	LoadModule = log
	<Network test>
		Server = 127.0.0.1 %[4]d
		FloodRate = -1
	</Network>
</User>
`

func installZNC(ctx context.Context, b *bouncer) error {
	configs := filepath.Join(b.data, "configs")
	config := filepath.Join(configs, "znc.conf")
	text := fmt.Appendf(nil, zncConfig, netip.MustParseAddrPort(b.addr).Port(), firstUser, password, netip.MustParseAddrPort(b.server).Port())
	if err := errors.Join(os.Mkdir(configs, 0o700), os.WriteFile(config, text, 0o600)); err != nil {
		return err
	}
	cmd := b.command(ctx, b.path, "--foreground", "--no-color", "--datadir", b.data)
	if os.Geteuid() == 0 { // ZNC is not to be run as root
		const nobody = 65534
		for _, path := range []string{b.dir, b.data, configs, config} {
			if err := os.Chown(path, nobody, nobody); err != nil {
				return err
			}
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return b.start(cmd)
}
