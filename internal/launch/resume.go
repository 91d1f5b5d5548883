package launch

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"example.com/sluice/internal/tui"
)

// resume runs the client at the buffer that was last open on target, and saves the one that is open when it quits.
func resume(ctx context.Context, target string, opts tui.Options) error {
	path := filepath.Join(xdg.StateHome, "sluice", "tui.json")
	opts.Last = readPlaces(path)[target]
	last, err := show(ctx, opts)
	if err != nil {
		return err
	}
	places := readPlaces(path) // another client may have written it meanwhile
	places[target] = last
	data, err := json.Marshal(places)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

// readPlaces treats a missing or damaged file as empty, since it only chooses the first buffer to show.
func readPlaces(path string) map[string]tui.Place {
	var places map[string]tui.Place
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &places) != nil || places == nil {
		return map[string]tui.Place{}
	}
	return places
}
