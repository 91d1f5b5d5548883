package accounts

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/crypto/bcrypt"
)

// maxPassword is the most that bcrypt reads.
const maxPassword = 72

// decoyHash is checked in place of a missing user's, so that the time of a
// refusal does not show which users exist. It is the hash of no known password.
func decoyHash() string {
	return fmt.Sprintf("$2a$%02d$zI1Zx0yTq0bW1m3o0dJm8eWc3pXb6m3Zt1Yb8yQpWcJm0sQe5uG7K", HashCost)
}

// HashCost is bcrypt's cost for new passwords. Tests lower it to make logins cheap.
var HashCost = bcrypt.DefaultCost

// HashPassword returns the form in which a password is stored, or an error if it is not allowed.
func HashPassword(password string) (string, error) {
	if password == "" || len(password) > maxPassword || strings.ContainsAny(password, "\r\n\x00") {
		return "", fmt.Errorf("a password must be one line of 1 to %d bytes", maxPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), HashCost)
	return string(hash), err
}

// ForeignHash returns the stored form of one of ZNC's password hashes, and
// whether its method is known. The first login replaces it.
func ForeignHash(method, salt, hash string) (string, bool) {
	method = strings.ToLower(method)
	switch method {
	case "sha256", "md5":
		return "znc-" + method + "$" + strings.ToLower(hash) + "$" + hex.EncodeToString([]byte(salt)), hash != ""
	default:
		return hash, strings.HasPrefix(hash, "$argon2id$")
	}
}

func isOwnHash(hash string) bool { return strings.HasPrefix(hash, "$2") }

func matchesHash(hash, password string) bool {
	if isOwnHash(hash) {
		return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil && len(password) <= maxPassword
	}
	var got, want []byte
	switch fields := strings.Split(hash, "$"); {
	case len(fields) == 3:
		want, _ = hex.DecodeString(fields[1])
		salt, _ := hex.DecodeString(fields[2])
		sha, md := sha256.Sum256(append([]byte(password), salt...)), md5.Sum(append([]byte(password), salt...))
		got = map[string][]byte{"znc-sha256": sha[:], "znc-md5": md[:]}[fields[0]]
	case len(fields) == 6:
		var memory, passes uint32
		var lanes uint8
		_, err := fmt.Sscanf(fields[3], "m=%d,t=%d,p=%d", &memory, &passes, &lanes)
		salt, _ := base64.RawStdEncoding.DecodeString(fields[4])
		want, _ = base64.RawStdEncoding.DecodeString(fields[5])
		if err == nil && memory <= 256<<10 && passes > 0 && passes <= 64 && lanes > 0 && len(want) > 0 {
			got = argon2.IDKey([]byte(password), salt, passes, memory, lanes, uint32(len(want)))
		}
	}
	return len(want) > 0 && subtle.ConstantTimeCompare(got, want) == 1
}
