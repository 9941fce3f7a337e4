package shop

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The script has no language to fall back on.
func TestBothLanguagesHaveTheSamePhrases(t *testing.T) {
	assert.ElementsMatch(t, slices.Collect(maps.Keys(languages[0].Phrases)), slices.Collect(maps.Keys(languages[1].Phrases)))
}
