package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
)

func (a *app) upgradeCommand() *cobra.Command {
	return command(help{
		use: "upgrade [BINARY]", short: "Replace the running bouncer with a new binary, and stay on IRC",
		long: "BINARY is by default the file that is now at the path that 'serve' was started by. It gets the same\n" +
			"arguments, and reads the config file again. Your networks stay connected, and your clients reconnect.\n" +
			"If the new binary cannot take over, the old one carries on.",
		example: "sluice upgrade\nsluice upgrade ./sluice",
	}, func(cmd *cobra.Command, args []string) (err error) {
		var binary string
		if len(args) > 0 {
			if binary, err = filepath.Abs(args[0]); err == nil {
				_, err = exec.LookPath(binary)
			}
			if err != nil {
				return fmt.Errorf("%s is not a program that can be run; give the path of the new sluice", args[0])
			}
		}
		result, err := admin.Upgrade(cmd.Context(), a.dataDir, binary)
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), report.Upgraded(result))
		}
		return err
	})
}
