package app

import "github.com/maxence-charriere/go-app/v10/pkg/app"

type importing struct{}

func isDefinitions([]byte) bool               { return false }
func (w *workbench) beginImport([]byte) error { return nil }
func (w *workbench) importVHost(string)       {}
func (w *workbench) importView() app.UI       { return nothing() }
func (w *workbench) script() app.UI           { return nothing() }
