package push

import (
	"maps"

	"example.com/sluice/storage"
)

// PrepareMove readies a user's targets for another machine, in a store that no [Service] uses. It deletes their
// subscriptions, which are bound to the data folder's key, and keeps their webhooks from that machine's private addresses.
func PrepareMove(store *storage.Store, user string) error {
	return tableOf(store).Update(user, func(targets map[string]Target) error {
		maps.DeleteFunc(targets, func(_ string, t Target) bool { return t.P256DH != "" })
		restrictAll(targets)
		return nil
	})
}

func tableOf(store *storage.Store) storage.UserTable[Target] {
	return storage.NewUserTable[Target](store, "push")
}
