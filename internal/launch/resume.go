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

// resume is show for real use: it reopens the buffer that was last open on target, and fetches real pictures.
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

// readPlaces takes a missing or damaged file for an empty one, since all that is lost is where to begin.
func readPlaces(path string) map[string]tui.Place {
	var places map[string]tui.Place
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &places) != nil || places == nil {
		return map[string]tui.Place{}
	}
	return places
}
