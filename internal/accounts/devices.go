package accounts

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/sluice/storage"
)

const (
	// maxDevicePasswords bounds a user's devices that have a password, and maxDevices all that are remembered.
	maxDevicePasswords = 100
	maxDevices         = 256
	// devicePasswordPrefix tells a device's password from a user's, for people and for secret scanners.
	devicePasswordPrefix = "sluice-"
)

// A storedDevice is a row of the table of devices, whose key is the device's name.
type storedDevice struct {
	// PasswordHash is the SHA-256 of its own password, if it has one. That is random, and so needs no slow hash.
	PasswordHash string    `json:"password_hash,omitempty"`
	Added        time.Time `json:"added,omitzero"`
	// Watcher is set once 'sluice watch' has taken its first positions under this name.
	Watcher bool `json:"watcher,omitempty"`
	sighting
}

// A sighting is when and from where a device was last connected.
type sighting struct {
	LastSeen time.Time `json:"last_seen,omitzero"`
	Address  string    `json:"address,omitempty"`
}

// A Device is one of a user's clients, known by its name. The name is empty for all that gave none.
type Device struct {
	Name        string
	HasPassword bool
	// Connections is empty if it is not connected. LastSeen and Address then say when it was, if ever, and from where.
	Connections []Attachment
	LastSeen    time.Time
	Address     string
}

// Devices keeps the passwords of users' devices, and when each was last seen.
type Devices struct {
	table       storage.UserTable[storedDevice]
	connections *connections
	limitsOf    func(user string) (storage.Limits, error)

	mu sync.Mutex
	// unsaved holds sightings by user and device, so that a login does not wait for the disk.
	unsaved map[string]map[string]sighting
}

func isDevicePassword(password string) bool {
	return strings.HasPrefix(password, devicePasswordPrefix) && len(password) == len(devicePasswordPrefix)+len(rand.Text())
}

func hashDevicePassword(password string) string {
	sum := sha256.Sum256([]byte(password))
	return hex.EncodeToString(sum[:])
}

// Add makes a password with which only the named device logs in, and returns the stored name with it.
func (ds *Devices) Add(user, name string) (stored, password string, err error) {
	name = CanonicalName(strings.Join(strings.Fields(name), "-"))
	if err := CheckName("device", name); err != nil {
		return "", "", err
	}
	limits, err := ds.limitsOf(user)
	if err != nil {
		return "", "", err
	}
	password = devicePasswordPrefix + strings.ToLower(rand.Text())
	return name, password, ds.table.Update(user, func(devices map[string]storedDevice) error {
		count := 0
		for _, d := range devices {
			if d.PasswordHash != "" {
				count++
			}
		}
		d := devices[name]
		if d.PasswordHash != "" {
			return fmt.Errorf("the device %s has a password already; to replace it, remove the device first", name)
		}
		if err := CheckRoom("devices with a password", count, limits.Devices, maxDevicePasswords); err != nil {
			return err
		}
		d.PasswordHash, d.Added = hashDevicePassword(password), time.Now().UTC()
		devices[name] = d
		return nil
	})
}

// Remove forgets a device and any password of its own, and ends its connections. It reports whether there was a password.
func (ds *Devices) Remove(user, name string) (hadPassword bool, err error) {
	name = deviceName(name)
	if err := ds.Save(); err != nil {
		return false, err
	}
	err = ds.table.Update(user, func(devices map[string]storedDevice) error {
		d, known := devices[name]
		if !known {
			return fmt.Errorf("the device %q %w; see 'device list'", name, storage.ErrNotFound)
		}
		hadPassword = d.PasswordHash != ""
		delete(devices, name)
		return nil
	})
	if err == nil {
		ds.connections.closeDevice(user, name, "This device was removed")
	}
	return hadPassword, err
}

// revokeAll takes away the password of each of a user's devices.
func (ds *Devices) revokeAll(user string) error {
	return ds.table.Update(user, func(devices map[string]storedDevice) error {
		for name, d := range devices {
			devices[name] = storedDevice{Watcher: d.Watcher, sighting: d.sighting}
		}
		return nil
	})
}

// withPassword returns the device whose password that is, and the hash of it.
func (ds *Devices) withPassword(user, password string) (name, hash string, ok bool) {
	if !isDevicePassword(password) {
		return "", "", false
	}
	devices, _ := ds.table.All(user) // if they cannot be read, none can log in
	hash = hashDevicePassword(password)
	for name, d := range devices {
		if subtle.ConstantTimeCompare([]byte(d.PasswordHash), []byte(hash)) == 1 {
			return name, hash, true
		}
	}
	return "", "", false
}

// List returns a user's devices by name.
func (ds *Devices) List(user string) ([]Device, error) {
	ds.mu.Lock()
	unsaved := maps.Clone(ds.unsaved[user])
	ds.mu.Unlock()
	stored, err := ds.table.All(user)
	if err != nil {
		return nil, err
	}
	addSightings(stored, unsaved)
	byName := map[string]Device{}
	for name, d := range stored {
		byName[name] = Device{Name: name, HasPassword: d.PasswordHash != "", LastSeen: d.LastSeen, Address: d.Address}
	}
	for _, a := range ds.connections.attachments(user) {
		d := byName[a.Device]
		d.Name, d.Connections, d.LastSeen, d.Address = a.Device, append(d.Connections, a), time.Now().UTC(), a.Address
		byName[a.Device] = d
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Device) int { return cmp.Compare(a.Name, b.Name) }), nil
}

// Connected counts a user's devices that are connected.
func (ds *Devices) Connected(user string) int64 {
	return countDevices(ds.connections.attachments(user))
}

// See notes that a device is or has just been connected.
func (ds *Devices) See(user string, a Attachment) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if a.Device == "" || len(ds.unsaved[user]) >= maxDevices {
		return
	}
	if ds.unsaved == nil {
		ds.unsaved = map[string]map[string]sighting{}
	}
	if ds.unsaved[user] == nil {
		ds.unsaved[user] = map[string]sighting{}
	}
	ds.unsaved[user][a.Device] = sighting{time.Now().UTC(), a.Address}
}

// IsWatcher reports whether [Devices.MarkWatcher] was called for a device that has not been removed since.
func (ds *Devices) IsWatcher(user, name string) (bool, error) {
	d, _, err := ds.table.Get(user, name)
	return d.Watcher, err
}

// MarkWatcher stores that a device has begun to watch.
func (ds *Devices) MarkWatcher(user, name string) error {
	return ds.table.Update(user, func(devices map[string]storedDevice) error {
		d := devices[name]
		d.Watcher, d.LastSeen = true, time.Now().UTC()
		devices[name] = d
		return nil
	})
}

func (ds *Devices) forgetSightings(user string) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	delete(ds.unsaved, user)
}

// Save stores when devices were last seen. What it cannot store is forgotten.
func (ds *Devices) Save() error {
	ds.mu.Lock()
	unsaved := ds.unsaved
	ds.unsaved = nil
	ds.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}
	return ds.table.UpdateEach(slices.Collect(maps.Keys(unsaved)), func(user string, devices map[string]storedDevice) { addSightings(devices, unsaved[user]) })
}

// addSightings makes room by forgetting the devices without a password that were seen longest ago.
func addSightings(devices map[string]storedDevice, sightings map[string]sighting) {
	for name, s := range sightings {
		d := devices[name]
		d.sighting = s
		devices[name] = d
	}
	for _, name := range slices.SortedFunc(maps.Keys(devices), func(a, b string) int { return devices[a].LastSeen.Compare(devices[b].LastSeen) }) {
		if len(devices) > maxDevices && devices[name].PasswordHash == "" {
			delete(devices, name)
		}
	}
}
