// Package endpoint reads the URLs of servers. Its errors never quote one, since it may
// hold a password.
package endpoint

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Parse reads a URL that has one of the schemes. It also refuses one whose password has a
// bare / ? or #, a part of which a client would take for the host and show in its errors.
func Parse(text string, schemes ...string) (*url.URL, error) {
	address, err := url.Parse(text)
	if scheme, _, _ := strings.Cut(text, "://"); !slices.Contains(schemes, strings.ToLower(scheme)) {
		return nil, fmt.Errorf("the URL must start with one of %s://", strings.Join(schemes, ":// "))
	}
	if err != nil || address.Scheme != "unix" && (address.Hostname() == "" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@")) {
		return nil, fmt.Errorf("the URL must look like %s://user:password@host:port; percent-encode any punctuation in the password", schemes[0])
	}
	return address, nil
}

// IsUntrusted reports whether a server's certificate was turned down, which waiting does not mend.
func IsUntrusted(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}
