package app

import (
	"errors"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// storage is localStorage.
type storage struct{}

func (storage) area() app.Value { return app.Window().Get("localStorage") }

func (s storage) Keys() (keys []string) {
	for i := range s.area().Get("length").Int() {
		keys = append(keys, s.area().Call("key", i).String())
	}
	return keys
}

func (s storage) Get(key string) string {
	if value := s.area().Call("getItem", key); value.Truthy() {
		return value.String()
	}
	return ""
}

func (s storage) Set(key, value string) (err error) {
	if s.area().Get("blocked").Truthy() {
		return errors.New("this browser blocks the site's storage")
	}
	defer func() {
		if recover() != nil { // the only way in which Go sees a JavaScript exception
			err = errors.New("this browser's storage is full")
		}
	}()
	s.area().Call("setItem", key, value)
	return nil
}

func (s storage) Remove(key string) { s.area().Call("removeItem", key) }
