package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Any web page that the user has open can send requests to loopback. These keep it from reading or driving the broker.

// maxRequest is room for a step with the largest body that a scenario may have, however it is escaped.
const maxRequest = 8 << 20

// guarded asks every request for the password. Without one, it refuses a Host that someone else's DNS could
// have pointed here, as their page would then be of the same origin. With one, that page gets no further,
// since a browser keeps a password for the name that it was given for.
func guarded(password string, next http.Handler) http.Handler {
	want := sha256.Sum256([]byte(password)) // so that comparing does not tell its length
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, given, _ := r.BasicAuth()
		got := sha256.Sum256([]byte(given))
		switch {
		case password == "" && !beyondDNS(r.Host):
			http.Error(w, "Without a password, amqplay broker answers only to localhost or an IP address. Open the address that it has printed.", http.StatusForbidden)
		case password != "" && subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", `Basic realm="amqplay broker", charset="UTF-8"`)
			http.Error(w, "Give the password that amqplay broker was started with, and any user name.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// beyondDNS reports whether a host is one that no name server has a say in.
func beyondDNS(host string) bool {
	name := strings.ToLower(hostname(host))
	_, err := netip.ParseAddr(name)
	return err == nil || name == "localhost" || strings.HasSuffix(name, ".localhost")
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

// private keeps an endpoint to the site's own pages, and to programs that are not browsers.
func private(endpoint http.HandlerFunc) http.Handler {
	bounded := http.MaxBytesHandler(endpoint, maxRequest)
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		bounded.ServeHTTP(w, r)
	}))
}

// unframed keeps the live page out of frames, where its buttons could be pressed under a disguise.
// The other pages cannot reach the broker, and may be embedded as on any host.
func unframed(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" || r.URL.Path == "/index.html" {
			w.Header().Set("X-Frame-Options", "DENY")
		}
		site.ServeHTTP(w, r)
	})
}
