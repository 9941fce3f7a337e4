package console

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"seckill/internal/problem"
)

func TestEveryPhraseIsInChineseToo(t *testing.T) {
	for id := range languages[0].Phrases {
		assert.NotEmpty(t, languages[1].Phrases[id], id)
	}
}

func TestRefusalKeepsItsFiguresInTranslation(t *testing.T) {
	v := &visit{Language: languages.Match("zh-CN,en;q=0.5"), Zone: time.FixedZone("", 8*60*60)}
	for detail, said := range map[string]string{
		"must be from 1 to 10000000":                                              "须在 1 到 10000000 之间。",
		"must be below 10,000,000,000":                                            "须小于 10,000,000,000。",
		"must be an ISO 4217 code such as CNY or USD":                             "请填写 ISO 4217 货币代码，如 CNY 或 USD。",
		"the order expired at 2027-03-01T12:15:00.25Z":                            "订单已于 2027-03-01 20:15:00 超时。",
		"the payment paid order S10123456789ABCDEFGHJK: refund the order instead": "该款项已用于订单 S10123456789ABCDEFGHJK，请对订单登记退款。",
		"a refusal that has no translation, about 3 units":                        "A refusal that has no translation, about 3 units.",
	} {
		assert.Equal(t, said, v.explain(&problem.Error{Detail: detail}))
	}
}
