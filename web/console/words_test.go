package console

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryPhraseIsInChineseToo(t *testing.T) {
	for id := range languages[0].Phrases {
		assert.NotEmpty(t, languages[1].Phrases[id], id)
	}
}
