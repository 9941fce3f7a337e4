package order

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var cells = map[string]string{
	"": "", "美": "美", "SKU-1": "SKU-1", "mei@shop.example": "mei@shop.example", "0": "0", "123456789012345": "123456789012345",
	"=1+1": "'=1+1", "+86 10": "'+86 10", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1", ` "=1`: `' "=1`,
	"a;=1": "a;'=1", "a\n=1": "a\n'=1", "a\r\n=1": "a\r\n'=1", "\t=1": "'\t'=1",
	"1234567890123456": "'1234567890123456", "007": "'007", "1E5": "'1E5",
}

func TestOnlyACellThatASpreadsheetWouldRunOrAlterIsMarked(t *testing.T) {
	for cell, want := range cells {
		assert.Equal(t, want, asText(cell))
	}
}

func FuzzCell(f *testing.F) {
	for cell := range cells {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		marked := asText(cell)
		require.Equal(t, strings.ReplaceAll(cell, "'", ""), strings.ReplaceAll(marked, "'", ""))
		// A spreadsheet that splits at another separator does not see the quotes around the cell.
		for part := range strings.FieldsFuncSeq(marked, func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }) {
			require.NotRegexp(t, `^[ "]*[-+=@]`, part, "in %q", marked)
		}
	})
}
