// Package pushkeys is a client's side of Web Push encryption, for tests. It shares no code with the sender's.
package pushkeys

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
)

// Keys are those of one subscription.
type Keys struct {
	private *ecdh.PrivateKey
	auth    []byte
}

// New returns random keys.
func New() Keys {
	private, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		panic(err)
	}
	return Keys{private, []byte(rand.Text()[:16])}
}

// String returns the last parameter of WEBPUSH REGISTER, padded as Goguma's is.
func (k Keys) String() string {
	return "p256dh=" + base64.URLEncoding.EncodeToString(k.private.PublicKey().Bytes()) + ";auth=" + base64.URLEncoding.EncodeToString(k.auth)
}

// Decrypt follows RFC 8291, and is as strict as Goguma about the record's size and UTF-8.
func (k Keys) Decrypt(body []byte) (string, error) {
	salt, size, theirs, sealed := body[:16], binary.BigEndian.Uint32(body[16:]), body[21:21+body[20]], body[21+body[20]:]
	public, keyErr := ecdh.P256().NewPublicKey(theirs)
	if keyErr != nil || int(size) != len(body) {
		return "", errors.Join(keyErr, fmt.Errorf("a record of %d bytes in a body of %d", size, len(body)))
	}
	var errs [7]error
	var shared, material, key, nonce, plain []byte
	var block cipher.Block
	var gcm cipher.AEAD
	shared, errs[0] = k.private.ECDH(public)
	material, errs[1] = hkdf.Key(sha256.New, shared, k.auth, "WebPush: info\x00"+string(k.private.PublicKey().Bytes())+string(theirs), 32)
	key, errs[2] = hkdf.Key(sha256.New, material, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, errs[3] = hkdf.Key(sha256.New, material, salt, "Content-Encoding: nonce\x00", 12)
	block, errs[4] = aes.NewCipher(key)
	gcm, errs[5] = cipher.NewGCM(block)
	plain, errs[6] = gcm.Open(nil, nonce, sealed, nil)
	line, delimited := bytes.CutSuffix(bytes.TrimRight(plain, "\x00"), []byte{2})
	if !delimited || !utf8.Valid(line) {
		return "", fmt.Errorf("the payload is %q: %w", line, errors.Join(errs[:]...))
	}
	return string(line), errors.Join(errs[:]...)
}
