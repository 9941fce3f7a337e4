package topology_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

// An authority is a private CA, with a certificate that is good only for localhost and one
// that is good only for 127.0.0.1.
type authority struct {
	file                string
	roots               *x509.CertPool
	forName, forAddress identity
}

// An identity is the files of a certificate and its key.
type identity struct{ cert, key, host string }

var authorityOf = rig.Lasting(func(tb testing.TB) *authority {
	key := newKey(tb)
	root := &x509.Certificate{Subject: pkix.Name{CommonName: "the shop's CA"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	sign := func(template *x509.Certificate, owner *ecdsa.PrivateKey) string {
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, template, root, owner.Public(), key)
		require.NoError(tb, err)
		return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	}
	issue := func(host string, template *x509.Certificate) identity {
		template.Subject.CommonName = "a store"
		owner := newKey(tb)
		der, err := x509.MarshalPKCS8PrivateKey(owner)
		require.NoError(tb, err)
		return identity{
			cert: rig.WriteFile(tb, "cert.pem", sign(template, owner)), host: host,
			key: rig.WriteFile(tb, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))),
		}
	}
	rootPEM, roots := sign(root, key), x509.NewCertPool()
	require.True(tb, roots.AppendCertsFromPEM([]byte(rootPEM)))
	return &authority{
		file: rig.WriteFile(tb, "ca.pem", rootPEM), roots: roots,
		forName:    issue("localhost", &x509.Certificate{DNSNames: []string{"localhost"}}),
		forAddress: issue("127.0.0.1", &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}),
	}
})

func newKey(tb testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(tb, err)
	return key
}

// trusting is the test's own TLS setting for a server with that identity.
func (a *authority) trusting(server identity) *tls.Config {
	return &tls.Config{RootCAs: a.roots, ServerName: server.host}
}
