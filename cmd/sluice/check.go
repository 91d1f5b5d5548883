package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sluice/internal/admin"
	"example.com/sluice/internal/report"
	"example.com/sluice/storage"
)

var errDamaged = errors.New("damage was found; 'sluice check --repair' saves all that is readable in a new folder")

func (a *app) checkCommand() *cobra.Command {
	var repair bool
	var into string
	cmd := command(help{
		use: "check [PATH]", short: "Look for damage in a data folder or a backup",
		long: "PATH is the data folder unless you give another, or a backup. Nothing in it is changed.\n" +
			"The exit status is 1 if there is damage, unless --repair has saved the rest.",
		example: "sluice check\nsluice check sluice.backup --json\nsluice check --repair --into ~/sluice-repaired",
	}, func(cmd *cobra.Command, args []string) (err error) {
		path := cmp.Or(append(args, a.dataDir)...)
		var result admin.Checked
		switch {
		case repair:
			result, err = repairInto(path, into)
		case into != "":
			err = usageError(cmd, errors.New("--into needs --repair"))
		default:
			result, err = check(cmd, path)
		}
		switch {
		case err != nil:
		case wantsJSON(cmd):
			err = report.JSON(cmd.OutOrStdout(), result)
		default:
			_, err = fmt.Fprintln(cmd.OutOrStdout(), report.Checked(result))
		}
		if err == nil && len(result.Damage) > 0 && !repair {
			return damageError(result.Damage)
		}
		return err
	})
	cmd.Flags().BoolVar(&repair, "repair", false, "copy all that is readable into a new data folder")
	cmd.Flags().StringVar(&into, "into", "", "the new `FOLDER` for --repair (default PATH.repaired)")
	cmd.Flags().Bool("json", false, "print JSON instead of text")
	return cmd
}

// damageError names the remedy, which is a repair unless all of the damage is in files that may be deleted.
func damageError(damage []admin.Damage) error {
	var kept []string
	for _, d := range damage {
		if d.KeptFile == "" {
			return errDamaged
		}
		if !slices.Contains(kept, d.KeptFile) {
			kept = append(kept, d.KeptFile)
		}
	}
	return fmt.Errorf("the damage is in a journal whose readable entries are already recovered, so no repair is needed; delete %s to clear this report", strings.Join(kept, " and "))
}

// check does not open the folder as other commands do, since that would recover its journal and upgrade it.
func check(cmd *cobra.Command, path string) (result admin.Checked, err error) {
	found, err := storage.Check(path)
	if !errors.Is(err, storage.ErrLocked) {
		return admin.CheckedFrom(found), err
	}
	err = (&app{dataDir: path}).withRunner(cmd, func(r *admin.Runner) (err error) {
		result, err = admin.Run(cmd.Context(), r, admin.Check{})
		return err
	})
	return result, err
}

func repairInto(path, into string) (admin.Checked, error) {
	whole, err := filepath.Abs(path) // "." has no name to add to
	if err != nil {
		return admin.Checked{}, err
	}
	into = filepath.Clean(cmp.Or(into, whole+".repaired"))
	found, err := storage.Repair(path, into)
	if errors.Is(err, storage.ErrLocked) {
		err = fmt.Errorf("%w; stop 'sluice serve' first, or the repaired folder would lack what it stores next", err)
	}
	result := admin.CheckedFrom(found)
	result.Repaired = into
	return result, err
}
