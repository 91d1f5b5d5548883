package importer

import (
	"errors"
	"maps"
	"slices"

	"example.com/sluice/internal/bouncer"
	"example.com/sluice/storage"
)

// A HistoryForecast compares what an import would add to a user's history with their limit. All are in bytes.
type HistoryForecast struct {
	User string
	// Added is an estimate.
	Used, Added, Limit int64
}

// historyUse returns a forecast with nothing added yet. Its Limit is not positive if the user has none.
func historyUse(b *bouncer.Bouncer, user string) (HistoryForecast, error) {
	limits, err := b.Accounts.LimitsOf(user)
	if errors.Is(err, storage.ErrNotFound) { // the user is only planned
		return HistoryForecast{User: user, Limit: int64(b.Accounts.DefaultLimits().History)}, nil
	}
	if err != nil || limits.History <= 0 {
		return HistoryForecast{}, err
	}
	used, err := b.Limits.HistorySize(user)
	return HistoryForecast{User: user, Used: used, Limit: int64(limits.History)}, err
}

// A forecaster adds up, in a dry run, what each user who has a limit would be given.
type forecaster struct {
	byUser map[string]*HistoryForecast
	// estimate holds the latest records, which are all of one place. Many small files thus share a block, as they do when stored.
	estimate storage.SizeEstimate
	place    placeKey
}

func (f *forecaster) add(place placeKey, use HistoryForecast, fresh []storage.Record) error {
	if len(fresh) == 0 {
		return nil
	}
	if place != f.place {
		f.endPlace()
		f.place = place
	}
	if f.byUser[place.user] == nil {
		f.byUser[place.user] = &use
	}
	return f.estimate.Add(fresh)
}

func (f *forecaster) endPlace() {
	if forecast := f.byUser[f.place.user]; forecast != nil {
		forecast.Added += f.estimate.Take()
	}
}

// overLimit returns the forecasts that reach their limit, by user.
func (f *forecaster) overLimit() (over []HistoryForecast) {
	f.endPlace()
	for _, user := range slices.Sorted(maps.Keys(f.byUser)) {
		if forecast := *f.byUser[user]; forecast.Used+forecast.Added >= forecast.Limit {
			over = append(over, forecast)
		}
	}
	return over
}
