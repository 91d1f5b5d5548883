package push

import (
	"maps"

	"example.com/sluice/storage"
)

// DropSubscriptions deletes a user's subscriptions from a store that no [Service] uses, and keeps their
// webhooks. A subscription is bound to its data folder's key, and so cannot move to another.
func DropSubscriptions(store *storage.Store, user string) error {
	return tableOf(store).Update(user, func(targets map[string]Target) error {
		maps.DeleteFunc(targets, func(_ string, t Target) bool { return t.P256DH != "" })
		return nil
	})
}

func tableOf(store *storage.Store) storage.UserTable[Target] {
	return storage.NewUserTable[Target](store, "push")
}
