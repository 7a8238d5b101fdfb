package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// declined is the type of the error for a card that cannot pay.
const declined = "declined"

// chargeCard returns the payment's ID. It needs only HTTP, and so runs in the sandbox.
func chargeCard(ctx context.Context, invoice Invoice) (string, error) {
	body, err := json.Marshal(map[string]any{"customer": invoice.Email, "cents": invoice.Cents})
	if err != nil {
		return "", err
	}
	api, key, err := paymentAPI(ctx, invoice)
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, api+"/charges", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	// Every attempt has the same key, so a retry cannot charge twice.
	request.Header.Set("Idempotency-Key", activity.Key(ctx))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()

	switch response.StatusCode {
	case http.StatusOK:
		var payment struct{ ID string }
		err := json.NewDecoder(response.Body).Decode(&payment)
		return payment.ID, err
	case http.StatusPaymentRequired:
		return "", &workflow.Error{Type: declined, Message: "the card was declined", NonRetryable: true}
	}
	return "", fmt.Errorf("the payment API answered %s", response.Status)
}

func paymentAPI(ctx context.Context, invoice Invoice) (url, key string, err error) {
	if url = activity.Env(ctx, "PAYMENTS_URL"); url == "" {
		return invoice.StandIn, "test", nil
	}
	key, err = activity.Secret(ctx, "payments-key")
	return url, key, err
}
