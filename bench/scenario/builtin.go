package scenario

import (
	"embed"
	"slices"
	"strings"
)

//go:embed builtin hardware
var embedded embed.FS

// Builtins returns the names of the built-in scenarios.
func Builtins() (names []string) {
	entries, _ := embedded.ReadDir("builtin") // it is embedded
	for _, e := range entries {
		names = append(names, strings.TrimSuffix(e.Name(), ".yaml"))
	}
	slices.Sort(names)
	return names
}

// Builtin returns the YAML of a built-in scenario.
func Builtin(name string) (string, error) {
	data, err := embedded.ReadFile("builtin/" + name + ".yaml")
	if err != nil {
		return "", &Error{Place: Place{File: name}, Problem: "no such built-in scenario; " + suggest(name, Builtins())}
	}
	return string(data), nil
}
