package main

import (
	"fmt"
	"time"

	"seckill/internal/local"
)

type tokenCommand struct {
	User     string            `arg:"" help:"The shopper's user id."`
	Lifetime time.Duration     `default:"1h" help:"How long the token is valid."`
	Claim    map[string]string `placeholder:"NAME=VALUE" help:"A further claim, for a promotion's required_claim."`
	DataDir  string            `default:"./data" help:"With no secret set, the folder that holds the generated one."`
	Tokens   tokenSettings     `embed:"" group:"Shopper tokens"`
}

func (c *tokenCommand) Run() (err error) {
	var generated local.Access
	if c.Tokens.JWTSecret == "" && c.Tokens.JWKSURL == "" {
		if generated, err = local.Attach(c.DataDir); err != nil {
			return fmt.Errorf("SECKILL_JWT_SECRET is not set, and %w", err)
		}
	}
	trust, err := c.Tokens.trust(generated.JWTSecret)
	if err != nil {
		return err
	}
	token, err := trust.Sign(c.User, c.Lifetime, c.Claim)
	if err == nil {
		_, err = fmt.Println(token)
	}
	return err
}
