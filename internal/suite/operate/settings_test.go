package operate_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/rig"
)

func TestTheSettingsPageHasEveryCommandSettingAndDefaultOfTheHelp(t *testing.T) {
	t.Parallel()
	page := doc(t, "settings.md")
	_, list, _ := strings.Cut(rig.Run(t, nil, "--help").Stdout, "Commands:")
	commands := found(`(?m)^  (\w+) `, list)
	require.Contains(t, commands, "serve")
	assert.Equal(t, commands, found("(?m)^\\| `seckill (\\w+)", page))

	var help string
	for _, command := range commands {
		help += rig.Run(t, nil, command, "--help").Stdout
	}
	assert.Equal(t, found(`\(\$(SECKILL_\w+)\)`, help), found("(?m)^\\| `(SECKILL_\\w+)` \\|", page))

	// A placeholder is in capitals, and a default is not, or is quoted.
	defaults := regexp.MustCompile(`(?m)^ +--([a-z-]+)=(?:"(\S+)"|([0-9a-z]\S*?)(?:,\.\.\.)?)\s`).FindAllStringSubmatch(help, -1)
	require.NotEmpty(t, defaults)
	for _, flag := range defaults {
		variable := "SECKILL_" + strings.ToUpper(strings.ReplaceAll(flag[1], "-", "_"))
		row := "| `" + variable + "` | `" + flag[2] + flag[3] + "` |"
		assert.Contains(t, page, row)
	}
}
