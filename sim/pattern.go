package sim

// MatchesPattern reports whether a policy with this pattern would match the name.
func MatchesPattern(pattern, name string) bool {
	matches, err := compilePattern(pattern)
	return err == nil && matches(name)
}
