package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	json "github.com/goccy/go-json/v2"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"seckill/order"
)

const (
	// answerWithin bounds one delivery, from the dial to the answer's last byte.
	answerWithin = 15 * time.Second
	// maxAnswer bounds an answer's headers, and how much of its body is read.
	maxAnswer = 64 << 10
	// minSecret is 24 bytes in base64, the least that Standard Webhooks allows.
	minSecret = 32
)

// A Receiver is the shop's endpoint. No error from it shows its URL or its secret.
type Receiver struct {
	url    string
	signer *standardwebhooks.Webhook
	client *http.Client
}

// NewReceiver returns the receiver at a URL. Its error is about the secret, and completes
// a sentence that starts with the setting's name.
func NewReceiver(address, secret string) (*Receiver, error) {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil || len(strings.TrimPrefix(secret, "whsec_")) < minSecret {
		return nil, errors.New("must be whsec_ and at least 24 bytes in base64: make one with `echo whsec_$(openssl rand -base64 32)`")
	}
	return &Receiver{url: address, signer: signer, client: &http.Client{
		Timeout: answerWithin,
		// A redirect would hand the orders to whoever it names.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: atOnce, IdleConnTimeout: time.Minute,
			MaxResponseHeaderBytes: maxAnswer,
		},
	}}, nil
}

// post returns nil if the receiver has taken the event.
func (r *Receiver) post(ctx context.Context, event *order.Event) error {
	request, err := r.request(ctx, event)
	if err != nil {
		return withoutURL(err)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // only so that the connection can be used again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}

func (r *Receiver) request(ctx context.Context, event *order.Event) (*http.Request, error) {
	body, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := r.signer.Sign(event.ID, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "seckill")
	request.Header.Set(standardwebhooks.HeaderWebhookID, event.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	// This is not sent. It lets net/http try a new connection when the receiver has closed an idle one.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}

// withoutURL drops the URL that net/http quotes, whose user, path or query may be a secret.
func withoutURL(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err
	}
	return err
}
