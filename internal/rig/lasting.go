package rig

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// ForAllTests returns a function that gives every test of the process the same value. What
// create starts is stopped by [Main], so no test may break it.
func ForAllTests[T any](create func(testing.TB) T) func(testing.TB) T {
	var made once[T]
	return func(tb testing.TB) T { return made.get(tb, create) }
}

// WriteFile writes a file in a folder of its own, and returns its path.
func WriteFile(tb testing.TB, name, text string) string {
	path := filepath.Join(tempDir(tb), name)
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}
