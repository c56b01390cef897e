//go:build integration

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// visitedOnce returns a tab that has its offline copy of a site, and a way to change how the host answers.
func visitedOnce(t *testing.T) (b *tab, root string, answerWith func(http.HandlerFunc)) {
	t.Helper()
	var handler atomic.Value
	answerWith = func(h http.HandlerFunc) { handler.Store(h) }
	answerWith(http.StripPrefix(subPath, http.FileServer(http.Dir(dist))).ServeHTTP)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.Load().(http.HandlerFunc)(w, r)
	}))
	t.Cleanup(func() {
		_ = server.Config.Close() // ends the requests that hang
		server.Close()
	})
	root = server.URL + subPath
	b = newTab(t).visit(root)
	b.until("the service worker", `() => !!navigator.serviceWorker.controller`)
	b.Page = b.Timeout(patience)
	return b, root, answerWith
}

func TestTheOfflineCopyStandsInForABadNetwork(t *testing.T) {
	for name, network := range map[string]http.HandlerFunc{
		"hangs": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"stalls in the page": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, "<!doctype html><title>Half")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
		"answers 502": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Bad gateway", http.StatusBadGateway) },
		"drops":       func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			b, root, answerWith := visitedOnce(t)
			answerWith(network)
			b.visit(root + "patterns/work-queue/index.html")

			b.browse(root+"reference?from=mail#expiration").sees("article", "expiration")
			if got, want := b.eval(`() => location.href`), root+"reference/?from=mail#expiration"; got != want {
				t.Errorf("an address without its last slash led to %s, want %s", got, want)
			}
		})
	}
}

func TestTheOfflineCopyHidesNoOtherAnswer(t *testing.T) {
	b, root, answerWith := visitedOnce(t)
	answerWith(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Taken down", http.StatusGone) })
	b.browse(root+"reference/").sees("body", "Taken down")
	answerWith(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Bad gateway", http.StatusBadGateway) })
	b.browse(root+"never-copied").sees("body", "Bad gateway")
}
