package order

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"hash"
	"strconv"
	"strings"
	"sync"

	"seckill/internal/auth"
)

// A Number names an order: an S, the promotion's id, and 100 bits of an HMAC of the
// promotion and the shopper. It is the same whenever and wherever it is worked out.
type Number string

const (
	// Crockford's alphabet has no letter that reads like a digit.
	alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	macSize  = 20
)

var macEncoding = base32.NewEncoding(alphabet).WithPadding(base32.NoPadding)

// ParseNumber reads an order number in any letter case. What cannot be one is ErrNotFound.
func ParseNumber(text string) (Number, error) {
	number := Number(strings.ToUpper(strings.TrimSpace(text)))
	if !number.wellFormed() {
		return "", ErrNotFound
	}
	return number, nil
}

func (n Number) wellFormed() bool {
	return n.Promotion() != 0 && strings.Trim(string(n[len(n)-macSize:]), alphabet) == ""
}

// Promotion is the id of the order's promotion, or 0 if this is no order number.
func (n Number) Promotion() int64 {
	if len(n) < 2+macSize || n[0] != 'S' || n[1] == '0' {
		return 0
	}
	id, err := strconv.ParseUint(string(n[1:len(n)-macSize]), 10, 32)
	if err != nil {
		return 0
	}
	return int64(id)
}

// Numbers derives an installation's order numbers.
type Numbers struct{ signers sync.Pool }

type signer struct {
	mac     hash.Hash
	scratch [8 + auth.MaxUserID]byte
}

// NewNumbers returns the Numbers of an installation's order key.
func NewNumbers(key []byte) *Numbers {
	return &Numbers{sync.Pool{New: func() any { return &signer{mac: hmac.New(sha256.New, key)} }}}
}

// Of returns the number that a shopper's order in a promotion has, or would have.
func (n *Numbers) Of(promotion int64, user string) Number {
	s, _ := n.signers.Get().(*signer)
	defer n.signers.Put(s)
	s.mac.Reset()
	s.mac.Write(append(binary.BigEndian.AppendUint64(s.scratch[:0], uint64(promotion)), user...))
	number := strconv.AppendInt(append(make([]byte, 0, 32), 'S'), promotion, 10)
	size := len(number) + macSize
	return Number(macEncoding.AppendEncode(number, s.mac.Sum(s.scratch[:0])[:13])[:size])
}
